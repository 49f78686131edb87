#pragma once

#include <string>
#include <vector>

#include "render/format/table.h"

namespace m1pmu {

struct SnippetListing {
  std::string name;
  std::string kind;
  std::string folder;
  std::string description;
  std::string text;
};

std::string render_snippets(const std::vector<SnippetListing>& snippets, Format format);

}  // namespace m1pmu

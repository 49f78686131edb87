#pragma once

#include <string>
#include <vector>

#include "render/format/table.h"

namespace m1pmu {

// What --markdown prints for a pull request. Only Details::markdown is passed through as Markdown;
// all else is escaped.
struct PullRequestComment {
  struct Details {
    std::string title;
    std::string markdown;
  };

  std::vector<Table> tables;  // empty ones are left out
  std::string setting;        // where the figures came from
  std::vector<std::string> warnings;
  std::vector<std::string> sentences;
  std::vector<Details> details;  // folded away
};

std::string comment_markdown(const PullRequestComment& comment);

}  // namespace m1pmu

#pragma once

#include <string_view>
#include <vector>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether a comment of llvm-mca or OSACA, or OSACA's marker bytes, start or end a region.
bool has_region_marker(std::string_view text);

// A snippet for each region of the file, or else the file itself. Lines keep their numbers, and a
// pair stays whole. Throws Syntax or Limit if the markers do not match up.
std::vector<SnippetText> split_regions(const SnippetText& whole);

}  // namespace m1pmu

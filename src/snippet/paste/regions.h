#pragma once

#include <string_view>
#include <vector>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the text has a region marker: a comment of llvm-mca or OSACA, or OSACA's marker bytes.
bool has_region_marker(std::string_view text);

// A snippet for each marked region of the file. A file that has no regions, or is a pair, comes
// back whole. Lines keep their numbers. Throws Syntax or Limit if the markers do not match up.
std::vector<SnippetText> split_regions(const SnippetText& whole);

}  // namespace m1pmu

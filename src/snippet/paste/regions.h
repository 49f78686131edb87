#pragma once

#include <string_view>
#include <vector>

#include "snippet/source/library.h"

namespace m1pmu {

// Whether a comment of llvm-mca or OSACA, or OSACA's marker bytes, start or end a region.
bool has_region_marker(std::string_view text);

// Replaces each file that has regions by one snippet for each region. Lines keep their numbers. A
// pair stays whole, and markers that do not match up are that file's failure.
void split_regions(std::vector<FoundSnippet>& found);

}  // namespace m1pmu

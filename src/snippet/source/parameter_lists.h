#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "snippet/source/library.h"

namespace m1pmu {

// --param NAME=A,B,C
struct ParameterList {
  std::string name;
  std::vector<std::int64_t> values;
};

// Each snippet once for each combination of the lists that it takes, named "load OFF=60". The last
// list changes fastest. Throws Usage if there are too many.
std::vector<FoundSnippet> combine_parameter_lists(const std::vector<FoundSnippet>& snippets,
                                                  const std::vector<ParameterList>& lists);

}  // namespace m1pmu

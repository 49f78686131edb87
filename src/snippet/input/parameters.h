#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "snippet/input/library.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the snippet declares the parameter, or uses it as a symbol.
bool takes_parameter(const Snippet& snippet, const std::string& name);
// A Usage error that lists the parameters that the snippet has.
Error unknown_parameter(const Snippet& snippet, const std::string& name);

// Throws unknown_parameter() if no snippet takes the parameter, as after a typo in --param.
void refuse_unused_parameter(const std::string& name, const std::vector<FoundSnippet>& snippets);

// The value of --per, or 0 without that option. `length` is Call::length. Throws Usage.
std::uint64_t count_elements(const Snippet& snippet, Symbols symbols,
                             std::optional<std::int64_t> length);
// Throws what count_elements() would, but can be called before the code is built.
void check_elements(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size);

// --param NAME=A,B,C
struct ParameterList {
  std::string name;
  std::vector<std::int64_t> values;
};

// One copy of each snippet for each combination of the lists that it takes, with a name such as
// "load OFF=60". The last list changes fastest. Throws Usage if there are too many.
std::vector<FoundSnippet> combine_parameter_lists(const std::vector<FoundSnippet>& snippets,
                                                  const std::vector<ParameterList>& lists);

}  // namespace m1pmu

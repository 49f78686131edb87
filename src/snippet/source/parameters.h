#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "snippet/source/library.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the snippet declares the parameter, or uses it as a symbol.
bool takes_parameter(const Snippet& snippet, const std::string& name);
// Usage, listing the parameters that it has.
Error unknown_parameter(const Snippet& snippet, const std::string& name);

// Throws unknown_parameter() if no snippet takes it, as after a slip in --param.
void refuse_unused_parameter(const std::string& name, const std::vector<FoundSnippet>& snippets);

}  // namespace m1pmu

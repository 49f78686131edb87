#pragma once

#include "snippet/functions/function_file.h"

namespace m1pmu {

// A built file, and the functions of it that a snippet calls.
struct CallTargets {
  BuiltObject built;
  std::vector<ElfSymbol> sides;  // the real side's function, and in a pair the fake side's
  std::optional<ElfSymbol> setup;
};

// A static or inline function of a source file is compiled as it is declared. Throws Assembly or
// Limit.
CallTargets find_targets(const FunctionFile& file, const Snippet& snippet, const Symbols& symbols);

// Whether the file has the function that --function names, or without that option any function. A
// file that does not compile is taken to have it, so that it gives its error.
bool offers_function(const FunctionFile& file, const Symbols& symbols);

using OtherFiles = std::function<std::vector<BuiltObject>()>;

// The object, and those of the other files that define what it lacks, as if they were an archive.
std::vector<ObjectFile> objects_to_link(const BuiltObject& own, const OtherFiles& others,
                                        std::vector<std::string>& assumptions);

}  // namespace m1pmu

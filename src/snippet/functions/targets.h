#pragma once

#include "snippet/functions/function_file.h"

namespace m1pmu {

// A built file, and the functions of it that a snippet calls.
struct CallTargets {
  BuiltObject built;
  std::vector<ElfSymbol> sides;  // the real side's function, and in a pair the fake side's
  std::optional<ElfSymbol> setup;
};

// Builds the file and finds the functions to call. A static or inline function of a source file is
// forced to be emitted with its declared parameters. Throws Assembly or Limit.
CallTargets find_targets(const FunctionFile& file, const Snippet& snippet, const Symbols& symbols);

// Whether the file has the function that --function names, or any function if that option is not
// given. A file that does not compile counts as having it, so that its error gets reported.
bool offers_function(const FunctionFile& file, const Symbols& symbols);

using OtherFiles = std::function<std::vector<BuiltObject>()>;

// The file's own object, and those of the other files that define symbols which it needs. They are
// chosen as a linker chooses the members of an archive.
std::vector<ObjectFile> objects_to_link(const BuiltObject& own, const OtherFiles& others,
                                        std::vector<std::string>& assumptions);

}  // namespace m1pmu

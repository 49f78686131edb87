#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "snippet/image/object_code.h"
#include "snippet/source/snippet.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {

// Assembles one side of a snippet into relocatable code, and links what it needs from the snippet's
// objects. Each side gets its own copy of those, variables included. Throws Assembly or Limit, with
// the file and line.
ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols);

// Assembles many independent texts in one run of the assembler, or a few. A text that does not
// assemble gives nothing. Relocations are not applied, and labels must be numeric.
std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts);

}  // namespace m1pmu

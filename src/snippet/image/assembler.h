#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "snippet/image/object_code.h"
#include "snippet/source/snippet.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {

// One side of a snippet as relocatable code, with what it needs of the snippet's objects. Each side
// has a copy of those. Throws Assembly or Limit, with the file and line.
ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols);

// The words of many independent texts, from one run of the assembler or a few. A text that does
// not assemble gives nothing. Relocations are not applied, and labels must be numeric.
std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts);

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "snippet/object_code.h"
#include "snippet/snippet.h"

namespace m1pmu {

// GNU as for AArch64: M1PMU_AS if that is set, or else the one on PATH.
std::optional<std::filesystem::path> find_assembler();

// One side of a snippet as relocatable code. Throws Assembly or Limit, with the file and line.
ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols);

// The words of many independent texts, from one run of the assembler or a few. A text that does
// not assemble gives nothing. Relocations are not applied, and labels must be numeric.
std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts);

}  // namespace m1pmu

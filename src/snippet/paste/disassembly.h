#pragma once

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the lines are a listing of objdump, llvm-objdump, otool, gdb, lldb or perf annotate.
bool is_disassembly(const std::vector<std::string_view>& lines);

// If `body` is such a listing, turns it into assembly and tells `paste`. An address that the
// listing does not hold becomes an undefined symbol. Throws Syntax if it has no addresses.
void read_disassembly(Section& body, Paste& paste);

}  // namespace m1pmu

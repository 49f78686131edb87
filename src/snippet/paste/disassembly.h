#pragma once

#include <string>
#include <vector>

namespace m1pmu {

// Turns each body that is a disassembly into assembly, line for line, and returns whether there was
// one. It reads the listings of objdump, llvm-objdump, otool, gdb, lldb, perf annotate, HotSpot and
// go tool objdump. A target outside the listing becomes an undefined symbol. Throws Syntax if a
// listing has no addresses.
bool read_disassembly(std::vector<std::string>& lines, std::vector<std::string>& warnings);

}  // namespace m1pmu

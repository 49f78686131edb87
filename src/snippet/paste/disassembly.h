#pragma once

#include <string>
#include <vector>

namespace m1pmu {

// Turns each body that is a listing into assembly, line for line, and says whether there was one:
// of objdump, llvm-objdump, otool, gdb, lldb, perf annotate, HotSpot or go tool objdump. An address
// that the listing does not hold becomes an undefined symbol. Throws Syntax if it has no addresses.
bool read_disassembly(std::vector<std::string>& lines, std::vector<std::string>& warnings);

}  // namespace m1pmu

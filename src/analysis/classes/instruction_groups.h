#pragma once

#include <string_view>
#include <vector>

#include "isa/instruction.h"

// The broad classes by which people look for instructions, such as "vector" and "crypto". Each is
// written in the words of code_class.h.
namespace m1pmu {

// All of their names, in the order in which to offer them.
std::vector<std::string_view> instruction_group_names();

// The names of those that hold the instruction. An unknown instruction is in none.
std::vector<std::string_view> groups_of(const Instruction& instruction);

}  // namespace m1pmu

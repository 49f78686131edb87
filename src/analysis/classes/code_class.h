#pragma once

#include <functional>
#include <string_view>

#include "isa/instruction.h"

// The classes of instruction in which `explain` writes its rules and `identify` its meanings.
namespace m1pmu {

// How much one instruction adds to a class: usually 0 or 1.
using CodeClass = std::function<unsigned(const Instruction&)>;

// Parses a class such as "load !vector | atomic" or "beats of load". Words side by side must all
// hold, '!' negates a word, and '|' separates alternatives. With "X of", a matching instruction
// adds its X instead of 1. Throws Syntax, with no file or line.
CodeClass parse_code_class(std::string_view text);

}  // namespace m1pmu

#pragma once

#include <string>

#include "snippet/object/elf.h"

namespace m1pmu {

// The routines that compilers call unasked, assembled on first use. Throws Assembly if there is no
// assembler.
const ElfObject& compiler_routines();

// Whether a program would spend its time in another version of this routine.
bool stands_in_for_library(const std::string& routine);

}  // namespace m1pmu

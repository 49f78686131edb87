#pragma once

#include "chip/chip.h"
#include "isa/instruction.h"

namespace m1pmu {

enum class Availability {
  Runs,
  Undefined,    // the chip lacks it, even if Unicorn has it
  NotEmulated,  // the chip has it, and Unicorn does not
};

Availability availability_of(const Instruction& instruction, const Chip& chip);

}  // namespace m1pmu

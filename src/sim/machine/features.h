#pragma once

#include <string_view>

#include "chip/chip.h"
#include "isa/instruction.h"

namespace m1pmu {

// Whether an instruction can run on a simulated chip.
struct Availability {
  enum class Status {
    Runs,
    Undefined,     // the chip lacks it, even if Unicorn has it
    NotSimulated,  // the simulator lacks it, and the chip may have it
  };

  Status status = Status::Runs;
  std::string_view missing = {};  // what is not simulated, for a message
};

Availability availability_of(const Instruction& instruction, const Chip& chip);

}  // namespace m1pmu

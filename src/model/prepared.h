#pragma once

#include "isa/instruction.h"

namespace m1pmu {

// An instruction with all that a core needs to run it quickly. Get one from Core::prepare.
struct Prepared {
  Instruction instruction;
};

}  // namespace m1pmu

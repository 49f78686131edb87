#pragma once

#include "analysis/instructions/instruction_table.h"
#include "model/config.h"

namespace m1pmu {

// The latencies, throughputs and retired uops that a core would give for the tests behind
// `measured`, row for row. A figure whose test has no machine code that the decoder knows is left
// out, and so are the pipes.
InstructionTable predict_table(const InstructionTable& measured, const CoreConfig& core);

}  // namespace m1pmu

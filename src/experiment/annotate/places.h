#pragma once

#include <span>
#include <vector>

#include "backend/trace.h"
#include "recording/annotation.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// The text, symbol, offset, file and line of each instruction of the real side. Throws Assembly or
// Limit.
std::vector<AnnotatedInstruction> locate_instructions(std::span<const TracedInstruction> code,
                                                      const Workload& workload);

}  // namespace m1pmu

#pragma once

#include <string>

#include "model/core_model.h"
#include "model/llvm/schedule.h"

namespace m1pmu {

// What -mcpu calls the exported core: "m1pmu-firestorm".
std::string llvm_cpu_name(const CoreModel& model);

// A file for AArch64.td to include after its own processors. Throws Limit if the core has more
// pipes and groups than llvm-mca can hold.
std::string render_tablegen(const CoreModel& model, const LlvmSchedule& schedule);

}  // namespace m1pmu

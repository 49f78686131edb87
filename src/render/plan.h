#pragma once

#include <string>

#include "analysis/plan.h"
#include "render/table.h"

namespace m1pmu {

// `core` chooses the PMU that the perf commands name.
std::string render_plan(const Plan& plan, CoreType core, Format format);

}  // namespace m1pmu

#pragma once

#include <string>

#include "chip/plan.h"
#include "render/format/table.h"

namespace m1pmu {

// `pmu` is the device that the perf commands name. It is empty if perf has none for the chip.
std::string render_plan(const Plan& plan, std::string_view pmu, Format format);

}  // namespace m1pmu

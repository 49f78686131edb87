#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "render/format/fields.h"
#include "render/format/table.h"

namespace m1pmu {

// One entry of `measure`, failed or not.
// Beside the shares, the text leaves out the events that metrics use, unless `every_event`.
std::string measure_text(const MeasureResult& result, bool every_event = false);
// Its lines are its events.
Row measure_row(const MeasureResult& result);

}  // namespace m1pmu

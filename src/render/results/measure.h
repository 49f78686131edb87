#pragma once

#include <span>
#include <string>

#include "analysis/overview/results.h"
#include "render/format/json.h"
#include "render/format/table.h"

namespace m1pmu {

// One entry of `measure`, failed or not.
// Beside the shares, the text leaves out the events that metrics use, unless `every_event`.
std::string measure_text(const MeasureResult& result, bool every_event = false);
Json measure_json(const MeasureResult& result);
// A header, and a row for each event of each entry.
std::string measures_csv(const Source& source, std::span<const MeasureResult> results);

}  // namespace m1pmu

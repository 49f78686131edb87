#pragma once

// The results of `measure` against their baseline, and for a pull request.

#include "analysis/overview/results.h"
#include "render/results/gate.h"

namespace m1pmu {

// Empty without a baseline.
std::string measure_gate_text(const Results& results);
std::vector<GateRemark> measure_gate_remarks(const Results& results);
// "baseline", "gate" and "gate_checks", where they apply.
Row measure_gate_fields(const MeasureResult& result);

std::string measure_markdown(const Source& source, const Results& results);

}  // namespace m1pmu

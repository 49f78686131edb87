#pragma once

#include <string>
#include <vector>

#include "analysis/metrics/metrics.h"
#include "render/format/json.h"

namespace m1pmu {

// "34.8%" or "2.41"; "n/a" without a value.
std::string metric_value_text(const MetricValue& value);
// How far a metric moved; nothing unless both have it.
std::optional<double> metric_move(const MetricValue& value, const MetricReport* before);
// "+3.2 points", "-0.41", or empty.
std::string metric_move_text(const MetricValue& value, const MetricReport* before);

// The bars, the sentence and the ratios, indented. With `before`, also how each moved.
std::string metrics_text(const MetricReport& report, const MetricReport* before = nullptr);
// "ratios" and its remarks, and "topdown" and "bottleneck" if they were asked for.
Row metrics_fields(const MetricReport& report, const MetricReport* before = nullptr);
inline void add_metrics_json(Json& result, const MetricReport& report, const MetricReport* before) {
  result.update(json_of(metrics_fields(report, before)));
}
// One metric as a line of CSV.
Row metric_row(const MetricValue& value);

}  // namespace m1pmu

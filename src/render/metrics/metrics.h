#pragma once

#include <string>
#include <vector>

#include "analysis/metrics/metrics.h"
#include "render/format/json.h"
#include "render/plot/plot.h"

namespace m1pmu {

// "34.8%" or "2.41"; "n/a" without a value.
std::string metric_value_text(const MetricValue& value);
// The change in a metric since `before`. Returns nothing unless both have a value.
std::optional<double> metric_move(const MetricValue& value, const MetricReport* before);
// "+3.2 points", "-0.41", or empty.
std::string metric_move_text(const MetricValue& value, const MetricReport* before);

// The bars of the shares and units, the sentence on what limits the code, and the ratios, all
// indented. With `before`, also the change in each.
std::string metrics_text(const MetricReport& report, const MetricReport* before = nullptr);
// "ratios" and its remarks, and "topdown", "units" and "bottleneck" if they were asked for.
Row metrics_fields(const MetricReport& report, const MetricReport* before = nullptr);
// Adds a metric's line to a plot. Shares go in one panel, units in another, and each ratio has its
// own.
void plot_metric(Plot& plot, const MetricDefinition& metric, std::vector<PlotPoint> points);
// One metric as a line of CSV.
Row metric_row(const MetricValue& value);

}  // namespace m1pmu

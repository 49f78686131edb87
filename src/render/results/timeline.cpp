#include "render/results/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/metrics/metrics.h"

namespace m1pmu {
namespace {

std::string timeline_totals_text(const TimelineResult& timeline) {
  Table table({{"event"},
               {"by cycle", Align::Right},
               {"min", Align::Right},
               {"mean", Align::Right},
               {"max", Align::Right}});
  for (const TimelineSeries& series : timeline.series) {
    if (!series.last) {
      table.add({series.event.label(), "not counted", "", "", ""});
      continue;
    }
    table.add({series.event.label(), std::to_string(series.last->cycle),
               fmt::format("{:.0f}", series.last->min), format_rate(series.last->mean),
               fmt::format("{:.0f}", series.last->max)});
  }
  return table.text(2);
}

Row timeline_series_row(const TimelineSeries& series) {
  const auto point_row = [](const TimelinePoint& point) {
    return Row{
        {"cycle", point.cycle}, {"min", point.min}, {"mean", point.mean}, {"max", point.max}};
  };
  return event_fields(series.event) +
         Row{{"points", Cell::lines(each_of(series.points, point_row))}};
}

// A metric at each cycle where it has a value.
std::vector<PlotPoint> timeline_metric_points(const TimelineResult& timeline,
                                              const MetricDefinition& metric) {
  std::vector<PlotPoint> points;
  for (const auto& [cycle, report] : timeline.metrics) {
    if (const std::optional<double> value = report.value(metric.name))
      points.push_back({static_cast<double>(cycle), *value, {*value, *value}});
  }
  return points;
}

Row timeline_metrics_fields(const TimelineResult& timeline) {
  if (!timeline.last_metrics) return {};
  const auto point = [](const PlotPoint& one) {
    return Row{{"cycle", static_cast<std::int64_t>(one.x)}, {"value", one.y, "mean"}};
  };
  const auto series = [&](const MetricValue& one) {
    return Row{
        {"name", one.metric->name},
        {"points", Cell::lines(each_of(timeline_metric_points(timeline, *one.metric), point))}};
  };
  return Row{{"metric_series", Cell::lines(each_of(timeline.last_metrics->values, series))}} +
         metrics_fields(*timeline.last_metrics);
}

// The last cycle by which no run has counted any event, if one is counted later. The cycle count is
// ignored, since it rises from the start.
std::optional<std::int64_t> end_of_lead_in(const TimelineResult& timeline) {
  std::optional<std::int64_t> end;
  for (const TimelineSeries& series : timeline.series) {
    const auto first =
        std::ranges::find_if(series.points, [](const TimelinePoint& one) { return one.max > 0; });
    if (first == series.points.end() || series.event.fixed_counter == kCycleCounter) continue;
    if (first == series.points.begin()) return std::nullopt;
    end = std::min(std::prev(first)->cycle, end.value_or(first->cycle));
  }
  return end;
}

void leave_out_lead_in(Plot& plot, std::int64_t end) {
  const auto is_early = [&](const PlotPoint& point) { return point.x < static_cast<double>(end); };
  std::size_t left_out = 0;
  for (PlotPanel& panel : plot.panels) {
    for (PlotLine& line : panel.lines) left_out += std::erase_if(line.points, is_early);
  }
  if (left_out > 0) plot.x_label += fmt::format(" (no events in the first {})", end);
}

}  // namespace

// Each event has a panel of its own, since the curves of different events often coincide.
Plot timeline_plot(const Source& source, const TimelineResult& timeline, Scale y_scale) {
  Plot plot{timeline.name, describe_source(source), "measured cycles", Scale::Linear, y_scale};
  const char* view = timeline.view == TimelineView::PerCycle ? " per cycle" : " so far";
  for (const TimelineSeries& series : timeline.series) {
    const auto point = [](const TimelinePoint& one) {
      return PlotPoint{static_cast<double>(one.cycle), one.mean, {one.min, one.max}};
    };
    plot.panels.push_back({series.event.label() + (series.last ? view : ": not counted"),
                           {{"", each_of(series.points, point)}}});
  }
  const MetricReport metrics = timeline.last_metrics.value_or(MetricReport{});
  for (const MetricValue& one : metrics.values) {
    if (!one.missing.empty()) continue;
    Plot alone;
    plot_metric(alone, *one.metric, timeline_metric_points(timeline, *one.metric));
    plot.panels.push_back(std::move(alone.panels.front()));
  }
  if (const std::optional<std::int64_t> end = end_of_lead_in(timeline))
    leave_out_lead_in(plot, *end);
  return plot;
}

std::string timeline_text(const TimelineResult& timeline, Scale y_scale) {
  if (timeline.failure) {
    return describe_failure(timeline.name, *timeline.failure) + '\n';
  }
  return fmt::format(
      "{}: {} of {}\n{}\n{}{}", printable(timeline.name), count_of(timeline.runs, "run"),
      count_of(static_cast<std::uint64_t>(timeline.repetitions), "repetition"),
      plot_text(timeline_plot({}, timeline, y_scale)), timeline_totals_text(timeline),
      timeline.last_metrics ? "\n" + metrics_text(*timeline.last_metrics) : "");
}

Row timeline_row(const TimelineResult& timeline) {
  return result_fields(timeline.name, timeline.failure) +
         only_if(!timeline.failure,
                 {{"runs", timeline.runs},
                  {"repetitions", static_cast<std::uint64_t>(timeline.repetitions)},
                  {"per_cycle", timeline.view == TimelineView::PerCycle},
                  {"series", Cell::lines(each_of(timeline.series, timeline_series_row))}}) +
         timeline_metrics_fields(timeline);
}

}  // namespace m1pmu

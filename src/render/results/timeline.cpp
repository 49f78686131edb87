#include "render/results/timeline.h"

#include <fmt/format.h>

#include "base/text.h"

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

}  // namespace

Plot timeline_plot(const Source& source, const TimelineResult& timeline, Scale y_scale) {
  PlotPanel panel{timeline.view == TimelineView::PerCycle ? "events per cycle" : "events so far"};
  for (const TimelineSeries& series : timeline.series) {
    PlotLine line{series.event.label()};
    for (const TimelinePoint& point : series.points) {
      line.points.push_back({static_cast<double>(point.cycle), point.mean, {point.min, point.max}});
    }
    panel.lines.push_back(std::move(line));
  }
  return {timeline.name, describe_source(source), "measured cycles", Scale::Linear,
          y_scale,       {std::move(panel)}};
}

std::string timeline_text(const TimelineResult& timeline, Scale y_scale) {
  if (timeline.failure) {
    return describe_failure(timeline.name, *timeline.failure) + '\n';
  }
  return fmt::format(
      "{}: {} of {}\n{}\n{}", printable(timeline.name), count_of(timeline.runs, "run"),
      count_of(static_cast<std::uint64_t>(timeline.repetitions), "repetition"),
      plot_text(timeline_plot({}, timeline, y_scale)), timeline_totals_text(timeline));
}

Row timeline_row(const TimelineResult& timeline) {
  return result_fields(timeline.name, timeline.failure) +
         only_if(!timeline.failure,
                 {{"runs", timeline.runs},
                  {"repetitions", static_cast<std::uint64_t>(timeline.repetitions)},
                  {"per_cycle", timeline.view == TimelineView::PerCycle},
                  {"series", Cell::lines(each_of(timeline.series, timeline_series_row))}});
}

}  // namespace m1pmu

#include "render/results/timeline.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/results/code_notes.h"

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

Json timeline_json(const TimelineResult& timeline) {
  Json json = json_result(timeline.name, timeline.failure);
  if (timeline.failure) return json;
  json["runs"] = timeline.runs;
  json["repetitions"] = static_cast<std::uint64_t>(timeline.repetitions);
  json["per_cycle"] = timeline.view == TimelineView::PerCycle;
  Json all = Json::array();
  for (const TimelineSeries& series : timeline.series) {
    Json points = Json::array();
    for (const TimelinePoint& point : series.points) {
      points.push_back({{"cycle", point.cycle},
                        {"min", json_number(point.min)},
                        {"mean", json_number(point.mean)},
                        {"max", json_number(point.max)}});
    }
    all.push_back(json_event(series.event));
    all.back()["points"] = std::move(points);
  }
  json["series"] = std::move(all);
  return json;
}

std::string timelines_csv(const Source& source, std::span<const TimelineResult> timelines) {
  Table table(with_code_columns({{"backend"},
                                 {"chip"},
                                 {"core"},
                                 {"snippet"},
                                 {"id"},
                                 {"name"},
                                 {"cycle"},
                                 {"min"},
                                 {"mean"},
                                 {"max"},
                                 {"error"}}));
  for (const TimelineResult& timeline : timelines) {
    const auto add = [&](std::vector<std::string> cells) {
      cells.insert(cells.begin(), {source.backend, source.chip, source.core, timeline.name});
      table.add(std::move(cells), code_cells(timeline.entry));
    };
    if (timeline.failure) add({"", "", "", "", "", "", timeline.failure->describe()});
    for (const TimelineSeries& series : timeline.series) {
      const Event& event = series.event;
      for (const TimelinePoint& point : series.points) {
        add({event.id ? to_string(event.id) : "", event.marked_name(), std::to_string(point.cycle),
             csv_number(point.min), csv_number(point.mean), csv_number(point.max), ""});
      }
    }
  }
  return table.csv();
}

}  // namespace m1pmu

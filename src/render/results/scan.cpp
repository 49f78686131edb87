#include "render/results/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/overview/comparisons.h"
#include "analysis/rates/thresholds.h"
#include "base/text.h"
#include "chip/structures.h"
#include "render/format/per_element.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"
#include "render/results/data_sheet.h"

namespace m1pmu {
namespace {

constexpr std::size_t kListedPointFailures = 5;

// The result of a probe that measures a time and so has no knee. It is labelled by how it was read
// off the curve, which stays true if the user chose another range.
std::optional<std::string> probed_time_text(const ScanResult& scan) {
  const Structure* probe = find_structure(scan.name);
  if (probe == nullptr || probe->is_size() || scan.parameter != kProbeParameter ||
      scan.elements() != 0 || !scan.knees.empty())
    return std::nullopt;
  const char* what = probe->readout == Readout::Level   ? "level"
                     : probe->readout == Readout::Slope ? "slope"
                                                        : "limit against 1/N";
  return fmt::format("  {}: {}\n", what, probe_text(*probe, read_probe(*probe, scan)));
}

std::string knees_text(const ScanResult& scan) {
  if (std::optional<std::string> time = probed_time_text(scan)) return *time;
  const std::string event = printable(scan_event_label(scan.curves.front().event));
  if (scan.curves.front().points.empty())
    return fmt::format("  {} has no value at any point\n", event);
  if (scan.knees.empty()) {
    const char* advice = scan.possible_knees.empty()
                             ? ""
                             : "; a single point departs, so widen the range to be sure";
    return fmt::format("  no knee in {}{}\n", event, advice);
  }
  std::string text;
  for (const Knee& knee : scan.knees) {
    const std::string size = format_size(knee.at, scan.unit);
    const auto figure = [&](double rate, std::int64_t at) {
      return shown_figure(rate / scan.divisor(scan.curves.front(), at), scan.elements());
    };
    text += fmt::format(
        "  knee at {} = {}{}, between {:.0f} and {:.0f}\n    {}: {} there, and {} at {}\n",
        printable(scan.parameter), knee.at,
        scan.unit == kBytesUnit ? fmt::format(" ({})", size) : "", knee.interval.low,
        knee.interval.high, event, figure(knee.before, knee.at), figure(knee.after, knee.until),
        knee.until);
  }
  return text;
}

std::string disagreement_text(const ScanResult& scan) {
  const std::vector<std::int64_t>& at = scan.runs_disagree_at;
  if (at.empty()) return "";
  return fmt::format("  the runs disagree at {} = {}{}, so the curve follows the lower runs\n",
                     printable(scan.parameter), at.front(),
                     at.size() > 1 ? fmt::format(" .. {}", at.back()) : "");
}

const ScanPoint* point_at(const ScanResult& scan, std::int64_t at) {
  const auto point = std::ranges::lower_bound(scan.points, at, {}, &ScanPoint::at);
  return point == scan.points.end() || point->at != at ? nullptr : &*point;
}

// Empty if this scan has no point there, which happens because each scan is refined around its own
// knees.
std::string scan_cell(const ScanResult& scan, const ScanCurve& curve, std::int64_t at,
                      std::uint64_t elements) {
  const ScanPoint* point = point_at(scan, at);
  if (point == nullptr) return {};
  if (point->failure) return "failed";
  if (curve.metric) {
    const MetricValue* value = point->metrics.find(curve.metric->name);
    return value == nullptr ? "" : metric_value_text(*value);
  }
  const std::optional<double> figure = scan.shown_at(curve, at);
  return figure ? shown_figure(figure, elements) : "not counted";
}

// A row for each point, with a column for each curve.
Table scan_table(const ScanResult& scan) {
  std::vector<Column> columns = {{scan.parameter, Align::Right}};
  for (const ScanCurve& curve : scan.curves) {
    columns.push_back({scan_event_label(curve.event), Align::Right});
  }
  Table table(columns);
  const std::uint64_t elements = scan.elements();
  for (const ScanPoint& point : scan.points) {
    std::vector<std::string> row = {std::to_string(point.at)};
    for (const ScanCurve& curve : scan.curves) {
      row.push_back(scan_cell(scan, curve, point.at, elements));
    }
    table.add(std::move(row));
  }
  return table;
}

const ScanCurve* curve_named(const ScanResult& scan, const std::string& label) {
  const auto found = std::ranges::find(
      scan.curves, label, [](const ScanCurve& one) { return scan_event_label(one.event); });
  return found == scan.curves.end() ? nullptr : &*found;
}

std::vector<const Entry*> entries_of_scans(ScanSet scans) {
  return each_of(scans, [](const ScanResult* scan) { return scan->entry; });
}

// Merges a scan's plot into `plot`. Panels with the same label are joined, and each line and mark
// is labelled with the scan's name.
void add_to_plot(Plot& plot, Plot own) {
  for (PlotPanel& panel : own.panels) {
    auto same = std::ranges::find(plot.panels, panel.label, &PlotPanel::label);
    if (same == plot.panels.end()) same = plot.panels.insert(same, PlotPanel{panel.label});
    for (PlotLine& line : panel.lines) {
      line.label = line.label.empty() ? own.title : fmt::format("{} {}", own.title, line.label);
      same->lines.push_back(std::move(line));
    }
  }
  for (PlotMark& mark : own.marks) {
    mark.label = fmt::format("{}: {}", own.title, mark.label);
    plot.marks.push_back(std::move(mark));
  }
}

Row scan_point_row(const ScanResult& scan, const ScanPoint& point) {
  std::vector<Row> events(scan.events.size());
  for (std::size_t i = 0; i < events.size(); ++i) {
    events[i] = event_fields(scan.events[i]) + rate_fields(point.rates[i], kFewestRuns);
  }
  const ScanCurve& first = scan.curves.front();
  const Cell value = first.metric ? Cell(point.metrics.value(first.metric->name))
                                  : rate_fields(point.rates.front()).front().cell;
  const auto metric = [](const MetricValue& one) {
    return Row{{"name", one.metric->name}, {"value", one.value}, {"checked", one.metric->checked}};
  };
  return Row{{"at", point.at}} + status_fields(point.failure) +
         Row{{"value", value}, {"events", Cell::lines(std::move(events))}} +
         only_if(!point.metrics.values.empty(), metrics_fields(point.metrics)) +
         table_only({{"metrics", Cell::lines(each_of(point.metrics.values, metric))}}) +
         per_fields(point.elements) +
         only_if(scan.comparison.has_value(), {{"ratio", point.ratio}}) +
         point_code_fields(scan.entry, point.at);
}

// Each point has its own "per". The scan has one too, which is null unless they all agree.
Row scan_per_fields(const ScanResult& scan) {
  const std::uint64_t most = scan.elements();
  const bool is_constant = std::ranges::all_of(
      scan.points, [&](const ScanPoint& point) { return point.failure || point.elements == most; });
  return only_if(most != 0, {{"per", is_constant ? Cell(most) : Cell()}});
}

Row knee_row(const ScanResult& scan, const Knee& knee) {
  return Row{{"at", knee.at, "knee"}} + knee_interval_fields(knee) +
         Row{{"before", knee.before}, {"after", knee.after}} +
         table_only(event_fields(scan.curves.front().event));
}

}  // namespace

std::string scan_event_label(const Event& event) {
  return event.fixed_counter == kCycleCounter ? "cycles" : event.label();
}

std::vector<std::int64_t> values_scanned(ScanSet scans) {
  std::set<std::int64_t> values;
  for (const ScanResult* scan : scans) {
    for (const ScanPoint& point : scan->points) values.insert(point.at);
  }
  return {values.begin(), values.end()};
}

Table compared_scans_table(ScanSet scans, const std::vector<std::string>& titles,
                           bool with_ratios) {
  const auto has_ratios = [&](const ScanResult* scan) {
    return with_ratios && scan->ratio_to != nullptr && scan->ratio_to != scan->entry;
  };
  std::vector<Column> columns = {{"event"}, {scans.front()->parameter, Align::Right}};
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    const ScanResult* scan = scans[i];
    columns.push_back({titles[i], Align::Right});
    if (has_ratios(scan)) columns.push_back({"ratio", Align::Right});
    for (const ScanCurve& curve : scan->curves) {
      const std::string label = scan_event_label(curve.event);
      if (std::ranges::count(labels, label) == 0) labels.push_back(label);
    }
  }
  Table table(columns);
  const std::uint64_t elements = scans.front()->elements();
  for (const std::string& label : labels) {
    for (const std::int64_t at : values_scanned(scans)) {
      std::vector<std::string> row = {label, std::to_string(at)};
      for (const ScanResult* scan : scans) {
        const ScanCurve* curve = curve_named(*scan, label);
        row.push_back(curve == nullptr ? "" : scan_cell(*scan, *curve, at, elements));
        if (!has_ratios(scan)) continue;
        const ScanPoint* point = label == labels.front() ? point_at(*scan, at) : nullptr;
        row.push_back(point != nullptr && point->ratio ? format_rate(*point->ratio) : "");
      }
      table.add(std::move(row));
    }
  }
  return table;
}

void add_scan_lines(Plot& plot, ScanSet scans, const std::vector<std::string>& titles) {
  Plot joined;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    Plot own = scan_plot({}, *scans[i]);
    own.title = titles[i];
    add_to_plot(joined, std::move(own));
  }
  plot.marks = std::move(joined.marks);
  plot.panels.clear();
  for (PlotPanel& panel : joined.panels) {
    const std::size_t lines = panel.lines.size();
    const std::size_t parts = (lines + kMostLines - 1) / kMostLines;
    for (std::size_t i = 0; i < lines; ++i) {
      if (i % ((lines + parts - 1) / parts) == 0) plot.panels.push_back({panel.label});
      plot.panels.back().lines.push_back(std::move(panel.lines[i]));
    }
  }
}

std::string format_size(std::int64_t size, std::string_view unit) {
  return unit == kBytesUnit ? format_bytes(static_cast<double>(size)) : std::to_string(size);
}

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale) {
  const auto place = [](const ScanPoint& point) { return static_cast<double>(point.at); };
  Plot plot{scan.name, describe_source(source), scan.parameter,
            scale_for(each_of(scan.points, place)), y_scale};
  if (!scan.unit.empty()) plot.x_label += fmt::format(" ({})", scan.unit);
  for (const ScanCurve& curve : scan.curves) {
    std::vector<PlotPoint> points = each_of(curve.points, [&](const CurvePoint& point) {
      const double by = scan.divisor(curve, point.at);
      const Interval& spread = point.rate.interval;
      return PlotPoint{static_cast<double>(point.at),
                       point.rate.value / by,
                       {spread.low / by, spread.high / by}};
    });
    if (curve.metric) {
      plot_metric(plot, *curve.metric, std::move(points));
      continue;
    }
    const std::string what =
        points.empty() ? ": not counted" : fmt::format(" {}", per_what(scan.elements()));
    plot.panels.push_back({scan_event_label(curve.event).append(what), {{"", std::move(points)}}});
  }
  for (const Knee& knee : scan.knees) {
    plot.marks.push_back({PlotMark::Kind::Knee, static_cast<double>(knee.at), knee.interval,
                          "knee at " + format_size(knee.at, scan.unit)});
  }
  for (const ScanPoint& point : scan.points) {
    if (!point.failure) continue;
    plot.marks.push_back(
        {PlotMark::Kind::Failure, static_cast<double>(point.at), {}, point.failure->describe()});
  }
  return plot;
}

std::string scan_failures_text(const ScanResult& scan) {
  if (scan.failure) return describe_failure(scan.name, *scan.failure) + '\n';
  std::string text;
  std::size_t failed = 0;
  for (const ScanPoint& point : scan.points) {
    if (!point.failure || ++failed > kListedPointFailures) continue;
    const std::string name = fmt::format("{} at {} = {}", scan.name, scan.parameter, point.at);
    text += describe_failure(name, *point.failure) + '\n';
  }
  if (failed > kListedPointFailures) {
    text += fmt::format("{}: {} in all failed; --json lists them\n", printable(scan.name),
                        count_of(failed, "point"));
  }
  return text;
}

Plot scans_plot(const Source& source, ScanSet scans, Scale y_scale) {
  Plot plot = scan_plot(source, *scans.front(), y_scale);
  if (scans.size() == 1) return plot;
  plot.title = comparison_title(entries_of_scans(scans));
  add_scan_lines(plot, scans, each_of(scans, &ScanResult::name));
  return plot;
}

std::string scan_text(const ScanResult& scan, Scale y_scale) {
  const std::string notes = disagreement_text(scan) + code_notes_text(scan.entry);
  if (scan.failure) return scan_failures_text(scan) + notes;
  return fmt::format("{}: {}\n{}{}{}{}{}", printable(scan.name),
                     count_of(scan.points.size(), "point"), plot_text(scan_plot({}, scan, y_scale)),
                     scan_table(scan).text(2), knees_text(scan), scan_failures_text(scan), notes);
}

std::string scans_text(ScanSet scans, Scale y_scale) {
  const ScanResult& first = *scans.front();
  if (scans.size() == 1) return scan_text(first, y_scale);
  const bool has_several_firsts = std::ranges::any_of(
      scans, [&](const ScanResult* scan) { return scan->ratio_to != first.entry; });
  std::string text = fmt::format(
      "{} {}; ratios are to {}\n{}{}", count_of(scans.size(), "scan"), per_what(first.elements()),
      printable(has_several_firsts ? subject_of(*first.entry) : first.name),
      plot_text(scans_plot({}, scans, y_scale)),
      compared_scans_table(scans, each_of(scans, &ScanResult::name), true).text(2));
  for (const ScanResult* scan : scans) {
    const std::string own = knees_text(*scan) + disagreement_text(*scan);
    text += fmt::format("  {}:\n", printable(scan->name));
    for (const std::string_view line : split(own, '\n')) {
      if (!line.empty()) text += fmt::format("  {}\n", line);
    }
    text += scan_failures_text(*scan);
  }
  return text + code_notes_text(entries_of_scans(scans));
}

Row knee_interval_fields(const Knee& knee) {
  return interval_fields(Cell(std::llround(knee.interval.low)),
                         Cell(std::llround(knee.interval.high)));
}

Row scan_row(const ScanResult& scan) {
  Row row = result_fields(scan.name, scan.failure);
  if (scan.failure && scan.points.empty()) return row;
  const auto point = [&](const ScanPoint& one) { return scan_point_row(scan, one); };
  const auto knee = [&](const Knee& one) { return knee_row(scan, one); };
  return row +
         Row{{"runs", scan.runs},
             {"parameter", scan.parameter},
             {"unit", text_or_none(scan.unit)},
             {"event", event_fields(scan.curves.front().event)},
             {"points", Cell::lines(each_of(scan.points, point))},
             {"knees", Cell::lines(each_of(scan.knees, knee))}} +
         scan_per_fields(scan) + compared_fields(scan.entry, scan.ratio_to) +
         only_if(scan.failure.has_value(), own_line());
}

}  // namespace m1pmu

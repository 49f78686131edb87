#include "render/results/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/rates/thresholds.h"
#include "base/text.h"
#include "chip/structures.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"

namespace m1pmu {
namespace {

// A scan that spans this factor, with gaps that widen, reads best on a log scale.
constexpr double kLogScanSpan = 4;
constexpr std::size_t kListedPointFailures = 5;

Scale scale_of_scan(const ScanResult& scan) {
  if (scan.points.size() < 3) return Scale::Linear;
  const auto at = [&](std::size_t i) { return static_cast<double>(scan.points[i].at); };
  const std::size_t last = scan.points.size() - 1;
  // Refinement adds points anywhere, but leaves the widest gaps as they were.
  double widest_early = 0;
  double widest = 0;
  for (std::size_t i = 0; i < last; ++i) {
    widest = std::max(widest, at(i + 1) - at(i));
    if (i == 0 || at(i + 1) <= at(last) / kLogScanSpan) widest_early = widest;
  }
  const bool geometric = at(0) > 0 && at(last) >= kLogScanSpan * at(0) && widest > 2 * widest_early;
  return geometric ? Scale::Log : Scale::Linear;
}

std::string scan_event_label(const Event& event) {
  return event.fixed_counter == kCycleCounter ? "cycles" : event.label();
}

std::string knees_text(const ScanResult& scan) {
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
    text += fmt::format(
        "  knee at {} = {}{}, between {:.0f} and {:.0f}\n    {}: {} there, and {} at {}\n",
        printable(scan.parameter), knee.at,
        scan.unit == kBytesUnit ? fmt::format(" ({})", size) : "", knee.interval.low,
        knee.interval.high, event, format_rate(knee.before), format_rate(knee.after), knee.until);
  }
  return text;
}

// A row for each point, with a column for each metric.
std::string scan_metrics_text(const ScanResult& scan) {
  std::vector<Column> columns = {{scan.parameter, Align::Right, "at"}};
  for (const ScanCurve& curve : scan.curves) {
    if (curve.metric) columns.push_back({curve.event.name, Align::Right});
  }
  if (columns.size() == 1) return {};
  const auto row = [](const ScanPoint& point) {
    return Row{{"at", point.at}} + each_of(point.metrics.values, [](const MetricValue& one) {
             return Field{std::string(one.metric->name), metric_value_text(one)};
           });
  };
  return Table(columns, each_of(scan.points, row)).text(2);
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
    return Row{{"name", one.metric->name}, {"value", one.value}};
  };
  return Row{{"at", point.at}} + status_fields(point.failure) +
         Row{{"value", value}, {"events", Cell::lines(std::move(events))}} +
         only_if(!point.metrics.values.empty(), metrics_fields(point.metrics)) +
         table_only({{"metrics", Cell::lines(each_of(point.metrics.values, metric))}}) +
         point_code_fields(scan.entry, point.at);
}

Row knee_row(const ScanResult& scan, const Knee& knee) {
  return Row{{"at", knee.at, "knee"}} + knee_interval_fields(knee) +
         Row{{"before", knee.before}, {"after", knee.after}} +
         table_only(event_fields(scan.curves.front().event));
}

}  // namespace

std::string format_size(std::int64_t size, std::string_view unit) {
  return unit == kBytesUnit ? format_bytes(static_cast<double>(size)) : std::to_string(size);
}

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale) {
  Plot plot{scan.name, describe_source(source), scan.parameter, scale_of_scan(scan), y_scale};
  if (!scan.unit.empty()) plot.x_label += fmt::format(" ({})", scan.unit);
  for (const ScanCurve& curve : scan.curves) {
    std::vector<PlotPoint> points = each_of(curve.points, [](const CurvePoint& point) {
      return PlotPoint{static_cast<double>(point.at), point.rate.value, point.rate.interval};
    });
    if (curve.metric) {
      plot_metric(plot, *curve.metric, std::move(points));
      continue;
    }
    const std::string_view what = points.empty() ? ": not counted" : " per repetition";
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

std::string scan_text(const ScanResult& scan, Scale y_scale) {
  if (scan.failure) return scan_failures_text(scan);
  return fmt::format("{}: {}\n{}{}{}{}", printable(scan.name),
                     count_of(scan.points.size(), "point"), plot_text(scan_plot({}, scan, y_scale)),
                     scan_metrics_text(scan), knees_text(scan), scan_failures_text(scan));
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
         only_if(scan.failure.has_value(), own_line());
}

}  // namespace m1pmu

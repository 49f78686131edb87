#include "analysis/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "analysis/measured.h"
#include "base/text.h"

namespace m1pmu {
namespace {

std::vector<Event> with_cycles(std::vector<Event> events, const EventTable& table) {
  const bool has_cycles = std::any_of(events.begin(), events.end(), [](const Event& event) {
    return event.fixed_counter == kCycleCounter;
  });
  if (!has_cycles) events.push_back(table.cycles());
  return events;
}

ScanPoint scan_point(std::int64_t at, const Measurement& measurement, const Counts& harness,
                     const std::vector<Event>& events) {
  ScanPoint point{at, measurement.failure};
  for (const Event& event : events) {
    point.rates.push_back(measurement.failure ? std::nullopt
                                              : rate_of(event, measurement, harness));
  }
  return point;
}

// "No knee" must never be said of an event that was not counted.
void conclude_scan(ScanResult& scan) {
  std::stable_sort(scan.points.begin(), scan.points.end(),
                   [](const ScanPoint& a, const ScanPoint& b) { return a.at < b.at; });
  const std::vector<CurvePoint> curve = scan.curve(0);
  scan.knees = find_knees(curve, {.expect = scan.expect});
  if (!curve.empty() || scan.failure) return;
  const bool point_failed = !scan.points.empty() && scan.points.front().failure;
  scan.failure = point_failed
                     ? *scan.points.front().failure
                     : Failure{ErrorKind::Recording, fmt::format("{} was not counted at any point",
                                                                 scan.events.front().label())};
}

struct NumberedName {
  std::string_view prefix;
  std::int64_t number;
};

std::optional<NumberedName> split_numbered_name(std::string_view name) {
  const std::size_t bar = name.rfind('_');
  if (bar == std::string_view::npos) return std::nullopt;
  const std::optional<std::uint64_t> number = parse_unsigned(name.substr(bar + 1));
  if (!number || *number > std::numeric_limits<std::int64_t>::max()) return std::nullopt;
  return NumberedName{name.substr(0, bar), static_cast<std::int64_t>(*number)};
}

}  // namespace

std::vector<CurvePoint> ScanResult::curve(std::size_t event) const {
  std::vector<CurvePoint> counted;
  for (const ScanPoint& point : points) {
    const std::optional<Rate>& rate = point.rates.at(event);
    if (!rate || (!counted.empty() && counted.back().at == point.at)) continue;
    counted.push_back({point.at, *rate});
  }
  return counted;
}

std::optional<Knee> ScanResult::main_knee() const {
  std::optional<Knee> main;
  for (const Knee& knee : knees) {
    if (knee.after - knee.before > (main ? main->after - main->before : 0)) main = knee;
  }
  return main;
}

bool ScanResult::any_failure() const {
  return failure || std::any_of(points.begin(), points.end(),
                                [](const ScanPoint& point) { return point.failure.has_value(); });
}

ScanResult analyze_scan(const Entry& entry, const EventTable& table,
                        const std::vector<Event>& asked) {
  ScanResult scan{.name = entry.name,
                  .failure = entry.failure,
                  .unit = entry.unit,
                  .expect = entry.expect,
                  .runs = entry.runs};
  if (!entry.parameter.empty()) scan.parameter = entry.parameter;
  scan.events = with_cycles(asked.empty() ? asked_events(entry, table) : asked, table);
  const Counts* harness = &entry.harness;
  for (const Measurement& measurement : entry.measurements) {
    if (measurement.at) {
      scan.points.push_back(scan_point(*measurement.at, measurement, *harness, scan.events));
    } else {
      harness = &measurement.counts;
    }
  }
  conclude_scan(scan);
  return scan;
}

ScanResult analyze_named_scan(const Recording& recording, const std::string& prefix,
                              const EventTable& table, const std::vector<Event>& asked) {
  for (const Entry& entry : recording.entries) {
    if (entry.kind == EntryKind::Scan && entry.name == prefix) {
      return analyze_scan(entry, table, asked);
    }
  }

  ScanResult scan{.name = prefix, .events = with_cycles(asked, table)};
  std::set<std::string> other_prefixes;
  for (const Entry& entry : recording.entries) {
    if (entry.kind == EntryKind::Timeline) continue;
    const std::size_t points_before = scan.points.size();
    for (const Measurement& measurement : entry.measurements) {
      std::optional<NumberedName> name = split_numbered_name(measurement.name);
      if (!name && entry.measurements.size() == 1) name = split_numbered_name(entry.name);
      if (!name) continue;
      if (name->prefix == prefix) {
        scan.points.push_back(scan_point(name->number, measurement, entry.harness, scan.events));
      } else {
        other_prefixes.emplace(name->prefix);
      }
    }
    if (scan.points.size() > points_before) scan.runs += entry.runs;
  }
  if (scan.points.empty()) {
    scan.failure = {
        ErrorKind::Usage,
        fmt::format("no measurement is named {} with a number for N.{}", quote(prefix + "_N"),
                    did_you_mean(prefix, {other_prefixes.begin(), other_prefixes.end()}))};
  }
  conclude_scan(scan);
  return scan;
}

}  // namespace m1pmu

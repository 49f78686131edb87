#include "analysis/curves/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "analysis/rates/measured.h"
#include "analysis/rates/statistics.h"
#include "analysis/rates/thresholds.h"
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

// One point of a scan as it was recorded.
struct RecordedPoint {
  std::int64_t at;
  const Measurement* measurement;
  const Counts* harness;
};

// Keeps only the lowest samples, just enough that their median is the 20th percentile of all runs.
// The minimum would not do: one or two real runs in 15 can miss far less than all the others.
Measurement lower_runs(const Measurement& measurement) {
  constexpr std::size_t kFifths = 5;
  const auto keep_lowest = [](Samples& samples) {
    if (samples.size() < kFewestRuns) return;
    std::sort(samples.begin(), samples.end());
    samples.resize(std::max<std::size_t>((samples.size() - 1) / kFifths, 1) * 2 + 1);
  };
  Measurement lowest = measurement;
  keep_lowest(lowest.counts.cycles);
  keep_lowest(lowest.counts.instructions);
  for (Series& series : lowest.counts.series) keep_lowest(series.samples);
  return lowest;
}

// Whether the runs go back and forth between two levels: low runs occur in both halves of the
// series, and one gap is at least half of their range. On the simulator any other spread comes from
// the code, such as a cache that is still settling, or runs that cover different parts of memory.
bool has_two_modes(const Samples& runs) {
  constexpr double kLowerRuns = 0.2;
  std::vector<double> values(runs.begin(), runs.end());
  const double limit = (quantile(values, kLowerRuns) + median(values)) / 2;
  const auto is_low = [&](double value) { return value < limit; };
  const auto middle = values.begin() + std::ssize(values) / 2;
  if (std::none_of(values.begin(), middle, is_low) || std::none_of(middle, values.end(), is_low))
    return false;
  std::sort(values.begin(), values.end());
  const auto first_high = std::partition_point(values.begin(), values.end(), is_low);
  return 2 * (*first_high - *std::prev(first_high)) >= values.back() - values.front();
}

ScanPoint scan_point(const RecordedPoint& recorded, const Measurement& runs,
                     const std::vector<Event>& events, const MetricEvaluator& metrics) {
  ScanPoint point{recorded.at, runs.failure};
  point.elements = runs.elements;
  if (!runs.failure) point.metrics = metrics.evaluate(runs, *recorded.harness);
  for (const Event& event : events) {
    point.rates.push_back(runs.failure ? std::nullopt : rate_of(event, runs, *recorded.harness));
  }
  return point;
}

// On a real M1 the runs of one point can fall into two modes, with and without extra misses. A
// median then jumps between the modes from point to point, and each jump looks like a knee. The
// lower mode is the undisturbed one, so the 20th percentile is used instead. If one point needs
// that, all points use it, since switching part of the way would itself make a step.
void add_points(ScanResult& scan, std::span<const RecordedPoint> recorded, const Source& source,
                const MetricEvaluator& metrics) {
  std::vector<ScanPoint> lowest;
  for (const RecordedPoint& one : recorded) {
    const ScanPoint& all =
        scan.points.emplace_back(scan_point(one, *one.measurement, scan.events, metrics));
    ScanPoint& low =
        lowest.emplace_back(scan_point(one, lower_runs(*one.measurement), scan.events, metrics));
    for (std::size_t i = 0; i < low.rates.size(); ++i) {
      std::optional<Rate>& rate = low.rates[i];
      const std::optional<Rate>& median = all.rates[i];
      if (!rate || !median) continue;
      // The interval still shows the other runs.
      rate->interval = {std::min(rate->value, median->interval.low), median->interval.high};
      if (i == 0 && median->value - rate->value >= least_change(rate->value, scan.expect) &&
          (!source.simulated() ||
           has_two_modes(raw_counts_of(scan.events.front(), one.measurement->counts)))) {
        scan.runs_disagree_at.push_back(one.at);
      }
    }
  }
  if (!scan.runs_disagree_at.empty()) scan.points = std::move(lowest);
}

template <typename RateAt>
std::vector<CurvePoint> curve_of(const ScanResult& scan, RateAt rate_at) {
  std::vector<CurvePoint> counted;
  for (const ScanPoint& point : scan.points) {
    const std::optional<Rate> rate = rate_at(point);
    if (!rate || (!counted.empty() && counted.back().at == point.at)) continue;
    counted.push_back({point.at, *rate});
  }
  return counted;
}

void add_curves(ScanResult& scan, const MetricEvaluator& metrics,
                const std::vector<std::string>& plotted) {
  const auto place = [&](const Event& event) {
    return std::ranges::find(plotted, event.label()) - plotted.begin();
  };
  const auto is_listed = [&](const Event& event) { return place(event) < std::ssize(plotted); };
  for (std::size_t i = 0; i < scan.events.size(); ++i) {
    const Event& event = scan.events[i];
    if (!plotted.empty() && !is_listed(event) && metrics.uses(event) &&
        event.fixed_counter != kCycleCounter)
      continue;
    std::vector<CurvePoint> points =
        curve_of(scan, [&](const ScanPoint& point) { return point.rates[i]; });
    // Cycles are added to the events of every scan, but an imported table may not have them.
    if (scan.imported && i > 0 && event.fixed_counter == kCycleCounter && points.empty()) continue;
    scan.curves.push_back({event, nullptr, std::move(points)});
  }
  for (const auto& metric : metrics.metrics()) {
    const auto value_at = [&](const ScanPoint& point) {
      const std::optional<double> value = point.metrics.value(metric->name);
      return value ? std::optional(Rate{*value, {*value, *value}}) : std::nullopt;
    };
    ScanCurve curve{{.name = std::string(metric->name)}, metric, curve_of(scan, value_at)};
    if (is_listed(curve.event) || !curve.points.empty()) scan.curves.push_back(std::move(curve));
  }
  std::stable_sort(
      scan.curves.begin(), scan.curves.end(),
      [&](const ScanCurve& a, const ScanCurve& b) { return place(a.event) < place(b.event); });
}

// Finds the knees of the per-element curve. The thresholds for a knee are in counts a repetition,
// so each point is scaled to the first point's number of elements, and not to one element. A
// constant --per therefore moves no knee.
std::vector<Knee> knees_as_shown(const ScanResult& scan, std::vector<CurvePoint> curve,
                                 const KneeOptions& options) {
  const auto growth = [&](std::int64_t at) {
    const ScanCurve& first = scan.curves.front();
    return scan.divisor(first, at) / scan.divisor(first, first.points.front().at);
  };
  for (auto& [at, rate] : curve) {
    const double by = growth(at);
    rate = {rate.value / by, {rate.interval.low / by, rate.interval.high / by}, rate.runs};
  }
  std::vector<Knee> knees = find_knees(curve, options);
  for (Knee& knee : knees) {
    knee.before *= growth(knee.at);
    knee.after *= growth(knee.until);
  }
  return knees;
}

void conclude_scan(ScanResult& scan, std::vector<RecordedPoint> recorded, const Source& source,
                   const MetricEvaluator& metrics, const std::vector<std::string>& plotted) {
  std::stable_sort(recorded.begin(), recorded.end(),
                   [](const RecordedPoint& a, const RecordedPoint& b) { return a.at < b.at; });
  add_points(scan, recorded, source, metrics);
  add_curves(scan, metrics, plotted);
  std::vector<CurvePoint> curve = scan.curves.front().points;
  // The intervals span both modes, and so overstate the noise of the lower one. Without them, noise
  // is estimated from the scatter along the curve.
  if (!scan.runs_disagree_at.empty()) {
    for (CurvePoint& point : curve) point.rate.interval = {};
  }
  scan.knees = knees_as_shown(scan, curve, {.expect = scan.expect});
  scan.possible_knees = knees_as_shown(scan, curve, {.expect = scan.expect, .confirmed = false});
  // "No knee" must never be said of an event that was not counted.
  if (!curve.empty() || scan.failure) return;
  const ScanCurve& first = scan.curves.front();
  std::string uncounted = first.event.label();
  for (const ScanPoint& point : scan.points) {
    const MetricValue* value = first.metric ? point.metrics.find(first.metric->name) : nullptr;
    if (value == nullptr) continue;
    // A metric that would divide by zero, such as the miss rate of code without loads, is not a
    // failure.
    if (value->missing.empty()) return;
    uncounted = fmt::format("{}, which {} needs,", value->missing.front(), first.metric->name);
  }
  const bool point_failed = !scan.points.empty() && scan.points.front().failure;
  scan.failure = point_failed
                     ? *scan.points.front().failure
                     : Failure{ErrorKind::Recording, uncounted + " was not counted at any point"};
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

std::optional<Knee> ScanResult::main_knee() const {
  // A long, gentle slope can climb further than a step, so only the start of each rise counts.
  constexpr double kJustAfter = 1.25;
  const std::vector<CurvePoint>& counted = curves.front().points;
  std::optional<Knee> main;
  double most = 0;
  for (const Knee& knee : knees) {
    const auto soon = std::find_if(counted.begin(), counted.end(), [&](const CurvePoint& point) {
      return static_cast<double>(point.at) > kJustAfter * static_cast<double>(knee.at);
    });
    const double reached =
        soon == counted.end() ? knee.after : std::min(knee.after, soon->rate.value);
    if (reached - knee.before <= most) continue;
    most = reached - knee.before;
    main = knee;
  }
  return main;
}

std::uint64_t ScanResult::elements() const {
  std::uint64_t most = 0;
  for (const ScanPoint& point : points) most = std::max(most, point.elements);
  return most;
}

double ScanResult::divisor(const ScanCurve& curve, std::int64_t at) const {
  if (curve.metric || entry == nullptr || entry->ran.per.empty()) return 1;
  const auto has_elements = [](const ScanPoint& point) { return point.elements != 0; };
  const auto from = std::ranges::lower_bound(points, at, {}, &ScanPoint::at);
  const auto next = std::find_if(from, points.end(), has_elements);
  if (next == points.end()) return 1;
  const auto last = std::find_if(std::make_reverse_iterator(from), points.rend(), has_elements);
  if (next->at == at || last == points.rend()) return static_cast<double>(next->elements);
  const auto place = [](std::int64_t value) { return static_cast<double>(value); };
  return std::lerp(static_cast<double>(last->elements), static_cast<double>(next->elements),
                   (place(at) - place(last->at)) / (place(next->at) - place(last->at)));
}

std::optional<double> ScanResult::shown_at(const ScanCurve& curve, std::int64_t at) const {
  const auto point = std::ranges::lower_bound(curve.points, at, {}, &CurvePoint::at);
  if (point == curve.points.end() || point->at != at) return std::nullopt;
  return point->rate.value / divisor(curve, at);
}

bool ScanResult::any_failure() const {
  return failure || std::any_of(points.begin(), points.end(),
                                [](const ScanPoint& point) { return point.failure.has_value(); });
}

ScanResult analyze_scan(const Entry& entry, const EventTable& table, const Source& source,
                        const ScanQuestions& asked) {
  const auto& stored = entry.as<ScanEntry>();
  ScanResult scan{.name = entry.name,
                  .failure = entry.failure,
                  .unit = stored.unit,
                  .expect = entry.ran.expect,
                  .runs = entry.tally.runs,
                  .entry = &entry,
                  .imported = source.imported()};
  if (!stored.parameter.empty()) scan.parameter = stored.parameter;
  const bool as_recorded = asked.events.empty();
  scan.events = with_cycles(as_recorded ? asked_events(entry, table) : asked.events, table);
  const MetricEvaluator metrics(
      table, source, as_recorded && asked.metrics.empty() ? stored.metrics : asked.metrics);
  std::vector<RecordedPoint> recorded;
  for (const Measurement& point : entry.measurements) {
    if (point.at) recorded.push_back({*point.at, &point, &entry.harness.of(point)});
  }
  conclude_scan(scan, std::move(recorded), source, metrics,
                as_recorded ? stored.plotted : asked.plotted);
  return scan;
}

ScanResult analyze_named_scan(const Recording& recording, const std::string& prefix,
                              const EventTable& table, const ScanQuestions& asked) {
  for (const Entry& entry : recording.entries) {
    if (entry.is<ScanEntry>() && entry.name == prefix) {
      return analyze_scan(entry, table, recording.source, asked);
    }
  }

  ScanResult scan{.name = prefix, .events = with_cycles(asked.events, table)};
  std::vector<RecordedPoint> recorded;
  std::set<std::string> other_prefixes;
  for (const Entry& entry : recording.entries) {
    if (entry.is<TimelineEntry>()) continue;
    const std::size_t points_before = recorded.size();
    for (const Measurement& measurement : entry.measurements) {
      std::optional<NumberedName> name = split_numbered_name(measurement.name);
      if (!name && entry.measurements.size() == 1) name = split_numbered_name(entry.name);
      if (!name) continue;
      if (name->prefix == prefix) {
        recorded.push_back({name->number, &measurement, &entry.harness.of(measurement)});
      } else {
        other_prefixes.emplace(name->prefix);
      }
    }
    if (recorded.size() > points_before) scan.runs += entry.tally.runs;
  }
  if (recorded.empty()) {
    scan.failure = {
        ErrorKind::Usage,
        fmt::format("no measurement is named {} with a number for N.{}", quote(prefix + "_N"),
                    did_you_mean(prefix, {other_prefixes.begin(), other_prefixes.end()}))};
  }
  conclude_scan(scan, std::move(recorded), recording.source,
                {table, recording.source.core, asked.metrics}, asked.plotted);
  return scan;
}

}  // namespace m1pmu

#include "experiment/scan/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/curves/scan.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "chip/structures.h"
#include "experiment/measure/measure.h"
#include "experiment/scan/scan_plan.h"

namespace m1pmu {
namespace {

constexpr int kScanSamples = 9;
// On the simulator, this many samples of runs this long are enough to find a size.
constexpr int kSimulatedProbeSamples = 3;
constexpr double kSimulatedProbeInstructions = 40'000;

// A gap between two points is not refined further once it is this fraction of the parameter's
// value, or of the whole range if that is less.
constexpr double kRefinedGap = 0.01;
constexpr int kRefinementRounds = 10;
constexpr std::size_t kPointsPerRound = 16;
// A point that times out costs the whole timeout. After this many in a row, the rest are not run.
constexpr int kTimeoutsInARow = 3;

// The value in the middle half of a gap that has the most factors of two. Sizes tend to be round
// numbers, and code may need its parameter aligned.
std::int64_t round_middle(std::int64_t low, std::int64_t high) {
  const std::int64_t middle = std::midpoint(low, high);
  const std::int64_t first = std::max(low + 1, std::midpoint(low, middle));
  const std::int64_t last = std::midpoint(middle, high);
  for (std::int64_t unit = std::int64_t{1} << 62;; unit /= 2) {
    const std::int64_t multiple = last & -unit;
    if (multiple >= first) return multiple;
  }
}

// The values to measure next: one in each gap within a knee's interval, unless the gap is narrow
// already.
std::set<std::int64_t> values_around_knees(const ScanResult& scan) {
  const std::vector<CurvePoint>& curve = scan.curves.front().points;
  std::set<std::int64_t> values;
  for (const Knee& knee : scan.possible_knees) {
    const double range = static_cast<double>(curve.back().at) - static_cast<double>(curve[0].at);
    for (std::size_t i = 1; i < curve.size() && values.size() < kPointsPerRound; ++i) {
      const auto low = static_cast<double>(curve[i - 1].at);
      const auto high = static_cast<double>(curve[i].at);
      if (low < knee.interval.low || high > knee.interval.high) continue;
      if (high - low <= std::max(1.0, kRefinedGap * std::min(std::abs(low), range))) continue;
      values.insert(round_middle(curve[i - 1].at, curve[i].at));
    }
  }
  for (const ScanPoint& point : scan.points) values.erase(point.at);
  return values;
}

// If a built-in probe's events have no names on this chip, it counts cycles instead, which show the
// same knee.
std::vector<Event> choose_scan_events(const RunContext& context, const ScanOptions& options,
                                      const Snippet& snippet, ScanEntry& scan) {
  const std::vector<Event> cycles = {context.events.cycles()};
  try {
    std::vector<Event> events =
        choose_events(context.events, options.events, snippet, cycles, scan);
    if (!scan.metrics.empty()) {
      scan.plotted =
          labels_in_list(context.events, options.events ? *options.events : snippet.events->text);
    }
    return events;
  } catch (const Error&) {
    if (options.events || find_structure(snippet.name) == nullptr) throw;
    return choose_events(context.events, {}, {}, cycles, scan);
  }
}

// Without --samples, hardware takes kScanSamples at each point. The simulator takes up to as many
// as `measure`, and stops once they are steady.
Sampling scan_sampling(const RunContext& context, const ScanOptions& options) {
  if (options.samples) return {*options.samples};
  if (!context.backend.source().simulated()) return {kScanSamples};
  return options.sizes_only ? Sampling{kSimulatedProbeSamples} : Sampling{.until_steady = true};
}

class Scanner {
 public:
  Scanner(const RunContext& context, const ScanOptions& options, const Snippet& snippet,
          Entry& entry)
      : context_(context),
        snippet_(snippet),
        entry_(entry),
        events_(choose_scan_events(context, options, snippet, entry.as<ScanEntry>())),
        sampling_(scan_sampling(context, options)),
        shortens_runs_(options.sizes_only && context.backend.source().simulated()) {
    keep_side(snippet_, Side::Real);
  }

  void measure(std::int64_t value) {
    throw_if_interrupted();
    Measurement point{.name = fmt::format("{}_{}", entry_.name, value), .at = value};
    try {
      if (timeouts_ == kTimeoutsInARow) {
        point.failure = {ErrorKind::Timeout,
                         fmt::format("not run, as {} points in a row had timed out", timeouts_)};
      } else {
        count(point);
        timeouts_ = 0;
      }
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Interrupted || error.kind() == ErrorKind::Access) throw;
      timeouts_ = error.kind() == ErrorKind::Timeout ? timeouts_ + 1 : 0;
      point.failure = error.failure();
    }
    entry_.measurements.push_back(std::move(point));
  }

 private:
  // Each point has the whole of --timeout, so that an endless one does not fail the rest.
  void count(Measurement& point) {
    context_.parameters[entry_.as<ScanEntry>().parameter] = *point.at;
    const std::vector<std::string> warnings = entry_.ran.warnings;
    const std::vector<std::string> assumptions = entry_.ran.assumptions;
    CountedCode counted = count_code(context_, snippet_, events_, sampling_, entry_);
    // Keep the notes of the earlier points, which count_code() has just replaced.
    add_new(entry_.ran.warnings, warnings);
    add_new(entry_.ran.assumptions, assumptions);
    entry_.ran.call = counted.typed_call;
    point.repetitions = counted.measurement.repetitions;
    point.unroll = counted.measurement.unroll;
    point.turns = counted.measurement.turns;
    point.returned = counted.measurement.returned;
    point.spacing = counted.measurement.spacing;
    point.elements = counted.measurement.elements;
    point.counts = std::move(counted.measurement.counts);
    // What the harness counts depends on the loop's shape and on a call's arguments, so a point
    // gets a baseline of its own if that differs.
    if (entry_.harness.cycles.empty()) entry_.harness = {counted.harness};
    if (counted.harness != entry_.harness.of(point))
      entry_.harness.by_point[*point.at] = counted.harness;
    if (shortens_runs_) fit_runs_to(point);
  }

  void fit_runs_to(const Measurement& point) {
    const std::optional<Rate> cost = rate_of(point.counts.instructions, {}, point.repetitions);
    if (!cost) return;
    const double affordable = kSimulatedProbeInstructions / std::max(1.0, cost->value);
    sampling_.repetitions =
        std::clamp<std::uint64_t>(std::bit_floor(static_cast<std::uint64_t>(affordable)), 1,
                                  context_.backend.target(Counting::WholeWindow).long_repetitions);
  }

  RunContext context_;
  Snippet snippet_;
  Entry& entry_;
  std::vector<Event> events_;
  Sampling sampling_;
  bool shortens_runs_;
  int timeouts_ = 0;
};

}  // namespace

void scan_snippet(const RunContext& context, const ScanOptions& options, const Snippet& snippet,
                  Entry& entry) {
  const ScanPlan plan = plan_scan(context, options, snippet);
  auto& scan = entry.as<ScanEntry>();
  scan.parameter = plan.parameter;
  const Structure* structure = find_structure(snippet.name);
  if (structure != nullptr && plan.parameter == kProbeParameter)
    scan.unit = structure->parameter_unit;

  Scanner scanner(context, options, snippet, entry);
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    if (options.progress) options.progress(i, plan.values.size());
    scanner.measure(plan.values[i]);
  }
  const auto analyzed = [&] {
    return analyze_scan(entry, context.events, context.backend.source());
  };
  for (int round = 0; options.refine && round < kRefinementRounds; ++round) {
    const std::set<std::int64_t> values = values_around_knees(analyzed());
    if (values.empty()) break;
    for (const std::int64_t value : values) scanner.measure(value);
  }
  entry.failure = analyzed().failure;
}

}  // namespace m1pmu

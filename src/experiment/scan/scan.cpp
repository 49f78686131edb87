#include "experiment/scan/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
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
constexpr int kSimulatedScanSamples = 3;
constexpr int kScanHarnessSamples = 3;
constexpr int kMostLoadsOfPoint = 3;
constexpr int kFewestSamplesOfLoad = 3;
constexpr double kSimulatedRunInstructions = 40'000;
constexpr std::uint64_t kFewestScanRepetitions = 100;

// Refinement stops at neighbours that are this share of N apart, or of the range if that is less.
constexpr double kRefinedGap = 0.01;
constexpr int kRefinementRounds = 10;
constexpr std::size_t kPointsPerRound = 16;
// A point that times out costs the whole timeout. After this many, the rest are not run.
constexpr int kTimeoutsInARow = 3;

// The N near the middle of a gap that has the most factors of two: sizes tend to be round, and
// code may need its parameter aligned.
std::int64_t round_middle(std::int64_t low, std::int64_t high) {
  const std::int64_t middle = std::midpoint(low, high);
  const std::int64_t first = std::max(low + 1, std::midpoint(low, middle));
  const std::int64_t last = std::midpoint(middle, high);
  for (std::int64_t unit = std::int64_t{1} << 62;; unit /= 2) {
    const std::int64_t multiple = last & -unit;
    if (multiple >= first) return multiple;
  }
}

// One more N in each gap that a knee's interval covers, unless the gap is narrow already.
std::set<std::int64_t> values_around_knees(const ScanResult& scan) {
  const std::vector<CurvePoint> curve = scan.curve(0);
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

// An unknown chip has no event names, but the cycles of a probe show the same knee.
std::vector<Event> choose_scan_events(const RunContext& context, const ScanOptions& options,
                                      const Snippet& snippet) {
  try {
    return choose_events(context.events, options.events, snippet, {context.events.cycles()});
  } catch (const Error&) {
    if (options.events || find_structure(snippet.name) == nullptr) throw;
    return {context.events.cycles()};
  }
}

class Scanner {
 public:
  Scanner(const RunContext& context, const ScanOptions& options, const Snippet& snippet,
          Entry& entry)
      : context_(context),
        snippet_(snippet),
        entry_(entry),
        events_(choose_scan_events(context, options, snippet)),
        samples_(options.samples.value_or(
            context.backend.source().simulated() ? kSimulatedScanSamples : kScanSamples)) {
    snippet_.fake.reset();
    for (const Event& event : events_) entry.events.push_back(event.label());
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
      point.counts = {};
    }
    entry_.measurements.push_back(std::move(point));
  }

 private:
  // A short body needs many repetitions to go round its memory, and on the sim a long one cannot
  // afford them. The nearest point below says how long this one is.
  Target target_at(std::int64_t value) const {
    Target target = context_.backend.target(Counting::WholeWindow);
    const auto above = instructions_.upper_bound(value);
    if (!context_.backend.source().simulated() || above == instructions_.begin()) return target;
    const double affordable = kSimulatedRunInstructions / std::max(1.0, std::prev(above)->second);
    target.repetitions = std::max(
        kFewestScanRepetitions,
        std::min(std::bit_floor(static_cast<std::uint64_t>(affordable)), target.long_repetitions));
    return target;
  }

  // Each point has the whole of --timeout, so that an endless one does not fail the rest.
  void count(Measurement& point) {
    context_.parameters[entry_.parameter] = *point.at;
    const Entry before{.warnings = entry_.warnings, .assumptions = entry_.assumptions};
    SnippetRunner runner(context_, snippet_, entry_, Deadline(context_.timeout),
                         target_at(*point.at));
    // The notes are of all the points.
    add_new(entry_.warnings, before.warnings);
    add_new(entry_.assumptions, before.assumptions);
    entry_.call = runner.typed_call();
    const Measurement shape = runner.measurement(Variant::Real, point.name);
    point.repetitions = shape.repetitions;
    point.returned = shape.returned;
    // A slow mode may last as long as a process and its pages do, so the runs come from several.
    const int loads = std::clamp(samples_ / kFewestSamplesOfLoad, 1, kMostLoadsOfPoint);
    for (int load = 0; load < loads; ++load) {
      if (load > 0) runner.reload();
      count_events(runner, Variant::Real, events_, (samples_ + load) / loads, point.counts);
    }
    if (const auto cost = rate_of(point.counts.instructions, {}, point.repetitions)) {
      instructions_[*point.at] = cost->value;
    }
    point.unroll = shape.unroll;
    point.turns = shape.turns;
    // The harness's share of a call depends on its arguments, and on how many calls a turn has.
    if (!baselines_.contains(point.turns) || runner.workload().calls_function) {
      const Counts baseline = count_harness(runner, events_, kScanHarnessSamples);
      if (baselines_.empty()) entry_.harness = {baseline};
      baselines_[point.turns] = baseline;
    }
    if (const Counts& baseline = baselines_[point.turns]; baseline != entry_.harness.of(point)) {
      entry_.harness.by_point[*point.at] = baseline;
    }
  }

  RunContext context_;
  Snippet snippet_;
  Entry& entry_;
  std::vector<Event> events_;
  int samples_;
  std::map<std::uint64_t, Counts> baselines_;    // by the turns of the loop
  std::map<std::int64_t, double> instructions_;  // in a repetition, by N
  int timeouts_ = 0;
};

}  // namespace

void scan_snippet(const RunContext& context, const ScanOptions& options, const Snippet& snippet,
                  Entry& entry) {
  const ScanPlan plan = plan_scan(context, options, snippet);
  entry.parameter = plan.parameter;
  const Structure* structure = find_structure(snippet.name);
  if (structure != nullptr && plan.parameter == kProbeParameter) entry.unit = structure->unit;

  Scanner scanner(context, options, snippet, entry);
  for (std::size_t i = 0; i < plan.values.size(); ++i) {
    if (options.progress) options.progress(i, plan.values.size());
    scanner.measure(plan.values[i]);
  }
  for (int round = 0; options.refine && round < kRefinementRounds; ++round) {
    const std::set<std::int64_t> values = values_around_knees(analyze_scan(entry, context.events));
    if (values.empty()) break;
    for (const std::int64_t value : values) scanner.measure(value);
  }
  entry.failure = analyze_scan(entry, context.events).failure;
}

}  // namespace m1pmu

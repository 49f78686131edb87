#include "analysis/pairs/pairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/rates/affinity.h"
#include "analysis/rates/agreement.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// With fewer events than this in a run, one more or less changes a rate by over 5%.
constexpr double kFewestExpectedEvents = 20;
// The start and the end of a run can add a few counts to one side, however long the run is. So a
// difference of fewer counts than this in a run supports no verdict.
constexpr double kFewestExtraCounts = 10;

// One side of a comparison.
class PairSide {
 public:
  explicit PairSide(const Located& located)
      : measurement_(*located.measurement),
        harness_(located.entry->harness),
        counted_(measurement_.counts),
        share_(harness_) {}

  struct Evidence {
    Rate rate;
    std::size_t runs = 0;  // 0 if the sweep tried the event and it read nothing
    bool exact = true;
  };

  IdSet measured() const {
    IdSet ids = measurement_.counts.swept;
    for (const Series& one : measurement_.counts.series) {
      if (!one.samples.empty()) ids.insert(one.event);
    }
    return ids;
  }

  std::vector<EventId> events() const { return counted_.events(); }

  Evidence evidence(EventId event) const {
    const Samples samples = counted_.pooled(event);
    Evidence evidence;
    evidence.rate =
        rate_of(samples, share_.pooled(event), measurement_.repetitions).value_or(Rate{});
    evidence.runs = counted_.runs(event);
    evidence.exact =
        std::adjacent_find(samples.begin(), samples.end(), std::not_equal_to()) == samples.end();
    return evidence;
  }

  // Compares raw counts. The harness's recorded cycles leave out its loop, while its counts of
  // other events may not, so subtracting the harness could make equal counts differ.
  bool equals_cycles(EventId event) const {
    const std::optional<Rate> cycles =
        rate_of(measurement_.counts.cycles, {}, measurement_.repetitions);
    const std::optional<Rate> rate = rate_of(counted_.pooled(event), {}, measurement_.repetitions);
    return cycles && rate && follows_cycles(rate->value, cycles->value);
  }

  double repetitions() const { return measurement_.repetitions; }

  bool is_mostly_harness() const {
    const Samples& cycles = measurement_.counts.cycles;
    return !cycles.empty() && median({cycles.begin(), cycles.end()}) <
                                  2 * median({harness_.cycles.begin(), harness_.cycles.end()});
  }

  // Adds the counters on which this side saw the event. The mask is the union of both sides,
  // because noise can hide an event in the one run that tries every counter, and that side then has
  // only the counter that was sampled later.
  void add_counters(Finding& finding, double expect) const {
    if (!measurement_.counts.swept.contains(finding.event)) return;
    const double floor = kSilentShare / 2 * expect * measurement_.repetitions;
    const Affinity affinity = affinity_of(counted_.series(finding.event), floor);
    if (affinity.counting.empty()) return;
    finding.counters = finding.counters.value_or(CounterMask{}) | affinity.counting;
    if (!affinity.disagrees() || affinity.runs < kFewestRuns || !finding.disagreement.empty())
      return;
    for (const CounterCount& one : affinity.counts) {
      finding.disagreement.push_back({one.counter, one.count / measurement_.repetitions});
    }
  }

 private:
  const Measurement& measurement_;
  const Counts& harness_;
  SeriesIndex counted_;
  SeriesIndex share_;
};

std::optional<Finding> judge_event(EventId event, const PairSide& real_side,
                                   const PairSide& fake_side, const PairResult& pair,
                                   const Timing& timing) {
  const double expect = pair.expect;
  const PairSide::Evidence real = real_side.evidence(event);
  const PairSide::Evidence fake = fake_side.evidence(event);
  // On a machine that is too noisy, even the median of an event that counts may be zero.
  const bool too_noisy = timing.noise == MachineNoise::TooHigh;
  const double highest = too_noisy ? std::max(real.rate.interval.high, fake.rate.interval.high)
                                   : std::max(real.rate.value, fake.rate.value);
  if (is_silent(highest, expect)) return std::nullopt;

  Finding finding{event, judge_rates(real.rate, fake.rate, expect, timing.noise), real.rate,
                  fake.rate, difference(real.rate, fake.rate)};
  finding.samples =
      real.runs == 0 || fake.runs == 0 ? real.runs + fake.runs : std::min(real.runs, fake.runs);
  finding.delta.runs = finding.samples;
  const bool enough_runs = finding.samples >= kFewestRuns;
  if (enough_runs) finding.exact = real.exact && fake.exact;
  const bool enough_counts =
      std::abs(finding.delta.value) * real_side.repetitions() >= kFewestExtraCounts;
  if (pair.too_short || (is_moved(finding.verdict) && !(enough_runs && enough_counts))) {
    finding.verdict = Verdict::Unstable;
  }

  // If no control measured the event, it is called Timing only if it equals cycles on both sides.
  const bool follows_time = timing.tested.contains(event)
                                ? timing.follows_time.contains(event)
                                : real_side.equals_cycles(event) && fake_side.equals_cycles(event);
  if (follows_time && finding.verdict != Verdict::Noise && !too_noisy)
    finding.verdict = Verdict::Timing;

  real_side.add_counters(finding, expect);
  fake_side.add_counters(finding, expect);
  return finding;
}

void sort_findings(std::vector<Finding>& findings, double expect) {
  const auto rank = [&](const Finding& finding) {
    const double rate = finding.verdict == Verdict::More ? finding.delta.value : finding.real.value;
    const double off = is_provoked(finding.verdict) ? std::abs(rate - expect) : 0;
    return std::tuple(std::max(finding.verdict, Verdict::Only), off, finding.event);
  };
  std::sort(findings.begin(), findings.end(),
            [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
}

// Imported readings do not record their number of runs, so assume separate runs for each id.
std::uint64_t runs_behind(const Located& side) {
  if (side.entry->tally.runs > 0) return side.entry->tally.runs;
  const Counts& counts = side.measurement->counts;
  return counts.swept.size() * counts.cycles.size();
}

std::optional<double> instructions_in(const Located& side) {
  const Measurement& one = *side.measurement;
  const std::optional<Rate> counted =
      rate_of(one.counts.instructions, side.entry->harness.instructions, one.repetitions);
  if (counted) return counted->value;
  if (one.code.empty()) return std::nullopt;
  return static_cast<double>(one.code.size());
}

class MeasurementFinder {
 public:
  explicit MeasurementFinder(const Recording& recording) {
    for (const Entry& entry : recording.entries) {
      for (const Measurement& one : entry.measurements) {
        by_name_.try_emplace(one.name, Located{&entry, &one});
      }
    }
    for (const Entry& entry : recording.entries) {
      if (entry.failure) by_name_.try_emplace(entry.name, Located{&entry, nullptr});
      if (entry.measurements.size() != 1) continue;
      by_name_.try_emplace(entry.name, Located{&entry, &entry.measurements.front()});
    }
  }

  // Names may contain colons too, so this looks for the colon that gives two known names.
  std::pair<std::string_view, std::string_view> split_pair(std::string_view pair) const {
    const std::size_t first = pair.find(':');
    if (first == 0 || first == std::string_view::npos || pair.ends_with(':')) {
      throw Error(ErrorKind::Usage, fmt::format("--pair needs the name of a recorded pair, or two "
                                                "names as REAL:FAKE, and {} is neither",
                                                quote(pair)));
    }
    std::size_t colon = first;
    while (colon != std::string_view::npos && !(by_name_.contains(pair.substr(0, colon)) &&
                                                by_name_.contains(pair.substr(colon + 1)))) {
      colon = pair.find(':', colon + 1);
    }
    if (colon == std::string_view::npos) colon = first;
    return {pair.substr(0, colon), pair.substr(colon + 1)};
  }

  Located find(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) throw missing(name);
    const Located& located = found->second;
    if (located.entry->failure) throw Error(*located.entry->failure);
    if (located.measurement->failure) throw Error(*located.measurement->failure);
    return located;
  }

 private:
  Error missing(std::string_view name) const {
    const std::string side = fmt::format("{}/real", name);
    std::string advice = fmt::format(" It is a pair: name one side, such as {}.", quote(side));
    if (!by_name_.contains(side)) {
      std::vector<std::string> names;
      names.reserve(by_name_.size());
      for (const auto& [known, located] : by_name_) names.emplace_back(known);
      advice = did_you_mean(name, names);
    }
    return {ErrorKind::Recording,
            fmt::format("the recording has no measurement named {}.{}", quote(name), advice)};
  }

  std::map<std::string_view, Located> by_name_;
};

}  // namespace

const Finding* PairResult::find(EventId event) const {
  const auto found = std::find_if(findings.begin(), findings.end(),
                                  [&](const Finding& finding) { return finding.event == event; });
  return found == findings.end() ? nullptr : &*found;
}

PairResult compare_measurements(const Located& real, const Located& fake, const Timing& timing) {
  PairResult result{.name = real.measurement->name + ':' + fake.measurement->name,
                    .expect = real.entry->ran.expect,
                    .runs = runs_behind(real),
                    .dropped = real.entry->tally.dropped};
  if (fake.entry != real.entry || real.entry->tally.runs == 0) {
    result.runs += runs_behind(fake);
    result.dropped += fake.entry->tally.dropped;
  }
  const std::optional<double> real_instructions = instructions_in(real);
  const std::optional<double> fake_instructions = instructions_in(fake);
  if (real_instructions && fake_instructions) {
    result.extra_instructions = *real_instructions - *fake_instructions;
  }
  const PairSide real_side(real);
  const PairSide fake_side(fake);
  result.measured = real_side.measured().intersection(fake_side.measured());
  result.too_short = std::round(result.expect * real_side.repetitions()) < kFewestExpectedEvents ||
                     (real_side.is_mostly_harness() && fake_side.is_mostly_harness());

  IdSet counted;
  for (const EventId event : real_side.events()) counted.insert(event);
  for (const EventId event : fake_side.events()) counted.insert(event);
  for (const EventId event : counted.intersection(result.measured).list()) {
    std::optional<Finding> finding = judge_event(event, real_side, fake_side, result, timing);
    if (finding) result.findings.push_back(std::move(*finding));
  }
  sort_findings(result.findings, result.expect);
  return result;
}

PairResult analyze_pair(const Entry& entry, const Timing& timing) {
  if (entry.failure)
    return {.name = entry.name,
            .failure = entry.failure,
            .expect = entry.ran.expect,
            .runs = entry.tally.runs,
            .dropped = entry.tally.dropped,
            .entry = &entry};
  PairResult result = compare_measurements({&entry, &entry.measurements.at(0)},
                                           {&entry, &entry.measurements.at(1)}, timing);
  result.name = entry.name;
  result.entry = &entry;
  const std::vector<std::string>& meant_for = asked_for(entry.kind).events;
  if (!meant_for.empty()) result.meant_for = meant_for.front();
  return result;
}

std::vector<PairResult> analyze_pairs(const Recording& recording) {
  const Timings timings(recording);
  std::vector<PairResult> results;
  for (const Entry& entry : recording.entries) {
    if (entry.is<PairEntry>()) results.push_back(analyze_pair(entry, timings.of(entry)));
  }
  return results;
}

std::vector<PairResult> analyze_named_pairs(const Recording& recording,
                                            const std::vector<std::string>& pairs,
                                            const Timings& timings) {
  const MeasurementFinder finder(recording);
  std::vector<PairResult> results;
  for (const std::string& pair : pairs) {
    const auto written = std::ranges::find_if(recording.entries, [&](const Entry& entry) {
      return entry.is<PairEntry>() && entry.name == pair;
    });
    if (written != recording.entries.end()) {
      results.push_back(analyze_pair(*written, timings.of(*written)));
      if (written->failure) continue;
      for (const Measurement& side : written->measurements)
        results.back().sides.push_back({&*written, &side});
      continue;
    }
    const auto [real_name, fake_name] = finder.split_pair(pair);
    try {
      const Located real = finder.find(real_name);
      const Located fake = finder.find(fake_name);
      results.push_back(compare_measurements(real, fake, timings.of(*real.entry)));
      results.back().sides = {real, fake};
    } catch (const Error& error) {
      results.push_back({.failure = error.failure()});
    }
    results.back().name = pair;
  }
  return results;
}

}  // namespace m1pmu

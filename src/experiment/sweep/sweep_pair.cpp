#include "experiment/sweep/sweep_pair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/pairs/pairs.h"
#include "analysis/rates/affinity.h"
#include "chip/planner.h"
#include "experiment/runner/baseline.h"
#include "experiment/sweep/screen.h"

namespace m1pmu {
namespace {

// Nine is the fewest samples for which the second least and the second greatest bound the median
// with 95% confidence.
constexpr int kSamplesPerSide = 9;
constexpr int kHarnessSamples = 3;
// A control gets this many more runs on each side, and the machine's noise is judged from their
// cycles.
constexpr int kNoiseSamples = 18;
// Each round adds this many times the usual samples for the events that are still in doubt.
constexpr std::array kFurtherRounds = {1, 2};
constexpr std::array kPairSides = {Variant::Real, Variant::Fake};

// What screening says of one id on one side.
struct Screened {
  Affinity affinity;
  double level = 0;  // the count of the counters that agree
};

class PairSweeper {
 public:
  PairSweeper(SnippetRunner& runner, const Timing& timing, Entry& entry)
      : runner_(runner), timing_(timing), entry_(entry) {
    entry.measurements = {runner.measurement(Variant::Real, entry.name + "/real"),
                          runner.measurement(Variant::Fake, entry.name + "/fake")};
    // Use half of the threshold for a silent event, so that scatter cannot hide an event that is
    // just above it.
    floor_ = kSilentShare / 2 * entry.ran.expect * entry.measurements[0].repetitions;
  }

  void screen(const Candidates& candidates) {
    IdSet ids = candidates.screened;
    const std::vector<EventId> unlikely = candidates.glanced.list();
    for (const EventId id : glance_at_ids(runner_, Variant::Real, unlikely)) ids.insert(id);
    // Noise can make one run of a counting event read zero, but seldom the median of three.
    const std::size_t rounds = timing_.noise == MachineNoise::Low ? 1 : kFewestRuns;
    for (const EventId id : ids.list()) {
      for (std::size_t round = 0; round < rounds; ++round) screen_both_sides(id);
    }
    settle_counters();
  }

  void sample() {
    std::vector<Event> differing;
    std::vector<Event> others;
    split_by_difference(differing, others);
    std::vector<Selection> passes = pack(differing);
    std::erase_if(others, [&](const Event& event) { return take_spare_counter(passes, event); });
    sample_passes(passes, 1);
    // Events that follow time need a baseline without the loop, which takes separate runs. So they
    // are packed into as few passes of their own as possible.
    std::erase_if(others,
                  [&](const Event& event) { return timing_.follows_time.contains(event.id); });
    for (const Selection& pass : pack(others)) sample_harness(pass, 1);
    std::vector<Event> timed;
    for (const auto& [id, counters] : placed_) {
      if (timing_.follows_time.contains(id)) timed.push_back({.id = id, .counters = counters});
    }
    for (const Selection& pass : pack(timed)) {
      sample_baseline(runner_, pass, kHarnessSamples, timing_.follows_time, entry_.harness);
    }
  }

  void sample_doubtful() {
    for (const int times : kFurtherRounds) {
      const PairResult result = analyze_pair(entry_, timing_);
      if (result.too_short || timing_.noise == MachineNoise::TooHigh) return;
      std::vector<Event> doubtful;
      for (const Finding& finding : result.findings) {
        if (!needs_samples(finding) || !placed_.contains(finding.event)) continue;
        doubtful.push_back({.id = finding.event, .counters = placed_.at(finding.event)});
      }
      if (doubtful.empty()) return;
      sample_passes(pack(doubtful), times);
    }
  }

  void sample_noise() {
    for (int sample = 0; sample < kNoiseSamples; ++sample) {
      for (const Variant side : kPairSides) runner_.sample({side}, counts(side));
    }
  }

  // Drops the series of zeros that came only from screening, since Counts::swept records those ids.
  // Zeros that were fully sampled are kept as evidence.
  void trim() {
    for (const Variant side : kPairSides) drop_zero_series(counts(side), kSamplesPerSide);
    drop_zero_series(entry_.harness, SIZE_MAX);
  }

 private:
  Counts& counts(Variant side) { return entry_.measurements[side == Variant::Real ? 0 : 1].counts; }

  void screen_both_sides(EventId id) {
    for (const Variant side : kPairSides) screen_id(runner_, side, id, counts(side));
  }

  // The ids that are not silent, with what each side read.
  std::map<EventId, std::array<Screened, 2>> counting_ids() {
    std::map<EventId, std::array<Screened, 2>> counting;
    for (std::size_t side = 0; side < kPairSides.size(); ++side) {
      const SeriesIndex index(counts(kPairSides[side]));
      for (const EventId id : index.events()) {
        Screened screened{affinity_of(index.series(id), floor_)};
        for (const CounterCount& one : screened.affinity.counts) {
          if (screened.affinity.agreeing.has(one.counter)) screened.level = one.count;
        }
        if (!runner_.backend().chooses_counters()) screened.level = index.pooled(id).front();
        if (screened.level > 0 && screened.level >= floor_) counting[id][side] = screened;
      }
    }
    return counting;
  }

  // Two more runs tell a spike on one counter from counters that really disagree.
  void settle_counters() {
    for (const auto& [id, sides] : counting_ids()) {
      const Affinity& real = sides[0].affinity;
      const Affinity& fake = sides[1].affinity;
      const bool sides_differ =
          !real.counting.empty() && !fake.counting.empty() && real.counting != fake.counting;
      if (!sides_differ && !real.disagrees() && !fake.disagrees()) continue;
      screen_both_sides(id);
      screen_both_sides(id);
    }
  }

  void split_by_difference(std::vector<Event>& differing, std::vector<Event>& others) {
    for (const auto& [id, sides] : counting_ids()) {
      const auto& [real, fake] = sides;
      const CounterMask agreeing = (real.level >= fake.level ? real : fake).affinity.agreeing;
      placed_[id] = agreeing.empty() ? CounterMask::of(kFirstProgrammable) : agreeing;
      const bool differs =
          std::abs(real.level - fake.level) >= floor_ && !timing_.follows_time.contains(id);
      (differs ? differing : others).push_back({.id = id, .counters = placed_[id]});
    }
  }

  // Packs events into passes. There is always at least one pass, so that cycles and instructions
  // get counted.
  std::vector<Selection> pack(const std::vector<Event>& events) const {
    std::vector<Selection> passes;
    if (runner_.backend().chooses_counters() || events.empty()) {
      for (const Pass& pass : plan_passes(events)) passes.push_back(selection_of(pass));
      return passes;
    }
    // Perf may have constraints on its counters that are not known here, so each event runs alone.
    for (const Event& event : events) passes.emplace_back()[kFirstProgrammable] = event.id;
    return passes;
  }

  static bool take_spare_counter(std::vector<Selection>& passes, const Event& event) {
    for (Selection& pass : passes) {
      for (const Counter counter : event.counters.list()) {
        if (pass[counter]) continue;
        pass[counter] = event.id;
        return true;
      }
    }
    return false;
  }

  // Passes take turns, so that drift affects all events alike and the simulator can share its runs.
  void sample_passes(const std::vector<Selection>& passes, int times) {
    for (int sample = 0; sample < times * kSamplesPerSide; ++sample) {
      for (const Selection& pass : passes) {
        for (const Variant side : kPairSides) runner_.sample({side, pass}, counts(side));
      }
    }
    for (const Selection& pass : passes) {
      sample_harness(pass, times);
      // Keep each id on this counter, so that further samples extend the same series and do not
      // start new ones.
      for (const Counter counter : kProgrammableCounters.list()) {
        if (pass[counter]) placed_[pass[counter]] = CounterMask::of(counter);
      }
    }
  }

  void sample_harness(Selection pass, int times) {
    for (EventId& id : pass) {
      if (timing_.follows_time.contains(id)) id = {};
    }
    const auto take = [&](int samples) {
      sample_baseline(runner_, pass, samples, timing_.follows_time, entry_.harness);
    };
    take(times * kHarnessSamples);
    if (harness_share_is_inflated(pass)) take(2 * kHarnessSamples);
  }

  // Whether the harness's median is well above its minimum. Two spikes in three runs would
  // otherwise be subtracted as the harness's share, and could hide a true hit.
  bool harness_share_is_inflated(const Selection& pass) const {
    const SeriesIndex index(entry_.harness);
    return std::any_of(pass.begin(), pass.end(), [&](EventId id) {
      const Samples samples = index.pooled(id);
      const std::vector<double> values(samples.begin(), samples.end());
      return median(values) - quantile(values, 0) > floor_;
    });
  }

  bool needs_samples(const Finding& finding) const {
    if (finding.verdict == Verdict::Timing || finding.verdict == Verdict::Noise) return false;
    return finding.verdict == Verdict::Unstable || finding.samples < kSamplesPerSide ||
           is_borderline(finding.real, finding.fake, entry_.ran.expect);
  }

  SnippetRunner& runner_;
  const Timing& timing_;
  Entry& entry_;
  double floor_;                           // the least count in a run that is not ignored
  std::map<EventId, CounterMask> placed_;  // the counters on which each counting id may be sampled
};

}  // namespace

void sweep_pair(SnippetRunner& runner, const Candidates& candidates, const Timing& timing,
                Entry& entry) {
  PairSweeper sweeper(runner, timing, entry);
  sweeper.screen(candidates);
  sweeper.sample();
  sweeper.sample_doubtful();
  if (entry.is<ControlEntry>()) sweeper.sample_noise();
  sweeper.trim();
}

}  // namespace m1pmu

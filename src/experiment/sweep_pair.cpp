#include "experiment/sweep_pair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/affinity.h"
#include "analysis/pairs.h"
#include "chip/planner.h"
#include "experiment/screen.h"

namespace m1pmu {
namespace {

// The fewest for which the second least and second greatest bound the median with 95% confidence.
constexpr int kSamplesASide = 9;
constexpr int kHarnessSamples = 3;
// How many times those to add, round by round, for an event that is still in doubt.
constexpr std::array kFurtherRounds = {1, 2};
constexpr std::array kPairSides = {Variant::Real, Variant::Fake};

// What screening says of one id on one side.
struct Screened {
  Affinity affinity;
  double level = 0;  // the count of the counters that agree
};

class PairSweeper {
 public:
  PairSweeper(Rig& rig, const Timing& timing, Entry& entry)
      : rig_(rig), timing_(timing), entry_(entry) {
    entry.measurements = {rig.measurement(Variant::Real, entry.name + "/real"),
                          rig.measurement(Variant::Fake, entry.name + "/fake")};
    // Half of what would be silent, so that scatter hides nothing that is not.
    floor_ = kSilentShare / 2 * entry.expect * entry.measurements[0].repetitions;
  }

  void screen(const Candidates& candidates) {
    IdSet ids = candidates.screened;
    const std::vector<EventId> unlikely = candidates.glanced.list();
    for (const Variant side : kPairSides) {
      for (const EventId id : glance_at_ids(rig_, side, unlikely)) ids.insert(id);
    }
    for (const EventId id : ids.list()) screen_both_sides(id);
    settle_counters();
  }

  void sample() {
    std::vector<Event> differing;
    std::vector<Event> others;
    sort_out(differing, others);
    std::vector<Selection> passes = pack(differing);
    std::erase_if(others, [&](const Event& event) { return take_spare_counter(passes, event); });
    for (const Selection& pass : passes) sample_pass(pass, 1);
    if (others.empty()) return;
    for (const Selection& pass : pack(others)) sample_harness(pass, 1);
  }

  void sample_doubtful() {
    for (const int times : kFurtherRounds) {
      std::vector<Event> doubtful;
      for (const Finding& finding : analyze_pair(entry_, timing_).findings) {
        if (!needs_samples(finding) || !placed_.contains(finding.event)) continue;
        doubtful.push_back({.id = finding.event, .counters = placed_.at(finding.event)});
      }
      if (doubtful.empty()) return;
      for (const Selection& pass : pack(doubtful)) sample_pass(pass, times);
    }
  }

  // The loop's instructions add to the snippet's, but its cycles pass in the snippet's shadow. So
  // the harness's share of time is that of the window alone.
  void sample_window() {
    std::vector<Event> timed;
    for (const auto& [id, counters] : placed_) {
      if (timing_.follows_time.contains(id)) timed.push_back({.id = id, .counters = counters});
    }
    Counts window;
    for (const Selection& pass : pack(timed)) {
      for (int sample = 0; sample < kHarnessSamples; ++sample)
        rig_.sample({Variant::Bare, pass}, window);
    }
    std::vector<Series>& series = entry_.harness.series;
    std::erase_if(series,
                  [&](const Series& one) { return timing_.follows_time.contains(one.event); });
    series.insert(series.end(), window.series.begin(), window.series.end());
    entry_.harness.cycles = std::move(window.cycles);
  }

  // Zeros that were sampled are evidence; the rest are in Counts::swept.
  void trim() {
    for (const Variant side : kPairSides) drop_zero_series(counts(side), kSamplesASide);
    drop_zero_series(entry_.harness, SIZE_MAX);
  }

 private:
  Counts& counts(Variant side) { return entry_.measurements[side == Variant::Real ? 0 : 1].counts; }

  void screen_both_sides(EventId id) {
    for (const Variant side : kPairSides) screen_id(rig_, side, id, counts(side));
  }

  // The ids that are not silent, with what each side read.
  std::map<EventId, std::array<Screened, 2>> loud_ids() {
    std::map<EventId, std::array<Screened, 2>> loud;
    for (std::size_t side = 0; side < kPairSides.size(); ++side) {
      const SeriesIndex index(counts(kPairSides[side]));
      for (const EventId id : index.events()) {
        Screened screened{affinity_of(index.series(id), floor_)};
        for (const CounterCount& one : screened.affinity.counts) {
          if (screened.affinity.agreeing.has(one.counter)) screened.level = one.count;
        }
        if (!rig_.backend().chooses_counters()) screened.level = index.pooled(id).front();
        if (screened.level > 0 && screened.level >= floor_) loud[id][side] = screened;
      }
    }
    return loud;
  }

  // Two more runs tell a spike on one counter from counters that really disagree.
  void settle_counters() {
    for (const auto& [id, sides] : loud_ids()) {
      const Affinity& real = sides[0].affinity;
      const Affinity& fake = sides[1].affinity;
      const bool sides_differ =
          !real.counting.empty() && !fake.counting.empty() && real.counting != fake.counting;
      if (!sides_differ && !real.disagrees() && !fake.disagrees()) continue;
      screen_both_sides(id);
      screen_both_sides(id);
    }
  }

  void sort_out(std::vector<Event>& differing, std::vector<Event>& others) {
    for (const auto& [id, sides] : loud_ids()) {
      const auto& [real, fake] = sides;
      const CounterMask agreeing = (real.level >= fake.level ? real : fake).affinity.agreeing;
      placed_[id] = agreeing.empty() ? CounterMask::of(kFirstProgrammable) : agreeing;
      const bool differs =
          std::abs(real.level - fake.level) >= floor_ && !timing_.follows_time.contains(id);
      (differs ? differing : others).push_back({.id = id, .counters = placed_[id]});
    }
  }

  // There is always a pass, since cycles and instructions come with it.
  std::vector<Selection> pack(const std::vector<Event>& events) const {
    std::vector<Selection> passes;
    if (rig_.backend().chooses_counters() || events.empty()) {
      for (const Pass& pass : plan_passes(events)) passes.push_back(selection_of(pass));
      return passes;
    }
    // The backend may know of limits that we cannot see, so each event runs alone.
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

  void sample_pass(const Selection& pass, int times) {
    for (int sample = 0; sample < times * kSamplesASide; ++sample) {
      for (const Variant side : kPairSides) rig_.sample({side, pass}, counts(side));
    }
    sample_harness(pass, times);
    // Further samples must lengthen these series, and not start others.
    for (const Counter counter : kProgrammableCounters.list()) {
      if (pass[counter]) placed_[pass[counter]] = CounterMask::of(counter);
    }
  }

  void sample_harness(const Selection& pass, int times) {
    const auto take = [&](int samples) {
      while (samples-- > 0) rig_.sample({Variant::Empty, pass}, entry_.harness);
    };
    take(times * kHarnessSamples);
    if (harness_share_is_inflated(pass)) take(2 * kHarnessSamples);
  }

  // Two spikes in three runs would be taken for the harness's share, and silence a true hit.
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
    return finding.verdict == Verdict::Unstable || finding.samples < kSamplesASide ||
           is_borderline(finding.real, finding.fake, entry_.expect);
  }

  Rig& rig_;
  const Timing& timing_;
  Entry& entry_;
  double floor_;                           // the least raw count that matters
  std::map<EventId, CounterMask> placed_;  // where each loud id may be sampled
};

}  // namespace

void sweep_pair(Rig& rig, const Candidates& candidates, const Timing& timing, Entry& entry) {
  PairSweeper sweeper(rig, timing, entry);
  sweeper.screen(candidates);
  sweeper.sample();
  sweeper.sample_doubtful();
  sweeper.sample_window();
  sweeper.trim();
}

}  // namespace m1pmu

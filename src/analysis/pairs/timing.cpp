#include "analysis/pairs/timing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "analysis/rates/agreement.h"

namespace m1pmu {
namespace {

// A control is used if its slow side takes this many times the cycles of its fast side.
constexpr double kLeastSlowdown = 1.4;
// An event changes in a control if its two rates differ by this fraction of the larger. That is
// less than the 29% by which cycles differ at kLeastSlowdown, and more than run-to-run scatter.
constexpr double kLeastChangeOfLargerRate = 0.2;
// A rare event can be a slow clock, such as the 24 MHz timer, if it counts at least this often.
// Misses caused by interrupts also grow with time, but are far rarer.
constexpr double kLeastTicksPerCycle = 0.002;

// One side of a control: the fast one or the slow one.
struct Speed {
  const Entry* entry;
  const Measurement* measurement;
  double cycles;  // for one copy of the instruction under test

  std::vector<EventRate> rates() const { return rates_of(*measurement, entry->harness); }
  double per_unit(double rate) const { return rate / static_cast<double>(measurement->copies); }
};

struct Extremes {
  Speed fast;
  Speed slow;
};

// For one event, the number of controls in which it counted, changed, and changed by as much as the
// cycles did.
struct Votes {
  std::size_t counted = 0;
  std::size_t changed = 0;
  std::size_t changed_as_cycles = 0;
  std::size_t ticked = 0;  // too rare to count as active, but it rose with the cycles
};

std::map<std::string_view, Extremes> find_extremes(const std::vector<const Entry*>& entries) {
  std::map<std::string_view, Extremes> controls;
  for (const Entry* each : entries) {
    const Entry& entry = *each;
    for (const Measurement& one : entry.measurements) {
      if (one.control.empty() || entry.failure) continue;
      const std::optional<Rate> cycles =
          rate_of(one.counts.cycles, entry.harness.cycles, one.repetitions);
      if (!cycles) continue;
      const Speed speed{&entry, &one, cycles->value / static_cast<double>(one.copies)};
      Extremes& extremes = controls.try_emplace(one.control, Extremes{speed, speed}).first->second;
      if (speed.cycles < extremes.fast.cycles) extremes.fast = speed;
      if (speed.cycles > extremes.slow.cycles) extremes.slow = speed;
    }
  }
  return controls;
}

void vote(const Extremes& control, std::map<EventId, Votes>& votes, IdSet& tested) {
  std::map<EventId, std::pair<double, double>> rates;
  for (const auto& [event, rate] : control.fast.rates()) {
    rates[event].first = control.fast.per_unit(rate.value);
  }
  for (const auto& [event, rate] : control.slow.rates()) {
    rates[event].second = control.slow.per_unit(rate.value);
  }
  const Counts& fast_counts = control.fast.measurement->counts;
  const Counts& slow_counts = control.slow.measurement->counts;
  if (fast_counts.swept == slow_counts.swept) tested.insert(fast_counts.swept);

  const double extra_cycles = control.slow.cycles - control.fast.cycles;
  for (const auto& [event, both] : rates) {
    if (!fast_counts.measured(event) || !slow_counts.measured(event)) continue;
    tested.insert(event);
    const double larger = std::max(both.first, both.second);
    if (is_silent(larger, 1)) {
      const bool ticks = both.second >= kLeastTicksPerCycle * control.slow.cycles &&
                         both.first < (1 - kLeastChangeOfLargerRate) * both.second;
      if (ticks) ++votes[event].ticked;
      continue;
    }
    Votes& count = votes[event];
    ++count.counted;
    const double extra = both.second - both.first;
    if (std::abs(extra) <= tolerance_at(larger, kLeastChangeOfLargerRate)) continue;
    ++count.changed;
    if (follows_cycles(extra, extra_cycles)) ++count.changed_as_cycles;
  }
}

bool follows_time(const Votes& votes, std::size_t controls) {
  // The event must change in two thirds of the controls where it counts, and in at least 1% of all
  // controls. Among hundreds of imported controls, a few always have a stray miss or a branch that
  // went the other way at one speed.
  constexpr std::size_t kRareOneIn = 100;
  const bool usually_changes =
      3 * votes.changed >= 2 * votes.counted && kRareOneIn * votes.changed >= controls;
  // A stall counter is steady in most controls. Where its stall is what slows the code, it rises by
  // as much as the cycles do.
  const bool counts_stalls = 2 * votes.changed_as_cycles > votes.changed;
  const bool is_slow_clock = 2 * (votes.ticked + votes.changed) > controls && votes.ticked > 0;
  return usually_changes || counts_stalls || is_slow_clock;
}

// Counts how many samples of steady work lie far from their median.
struct Outliers {
  std::size_t samples = 0;
  std::size_t outliers = 0;

  void add(const Samples& counts, double repetitions) {
    constexpr double kOutlierShare = 0.05;
    constexpr double kLeastRate = 0.1;  // below this, the harness's own scatter would dominate
    const double middle = median({counts.begin(), counts.end()});
    if (counts.size() < kFewestRuns || middle < kLeastRate * repetitions) return;
    samples += counts.size();
    outliers += std::count_if(counts.begin(), counts.end(), [&](std::uint64_t count) {
      return std::abs(static_cast<double>(count) - middle) > kOutlierShare * middle;
    });
  }

  MachineNoise noise() const {
    // On real M1 cores the noisiest class of event has one outlier in 45 samples.
    constexpr std::size_t kUsualOneIn = 40;
    constexpr std::size_t kByChance = 2;
    if (2 * outliers > samples) return MachineNoise::TooHigh;
    return outliers > samples / kUsualOneIn + kByChance ? MachineNoise::High : MachineNoise::Low;
  }
};

// The outliers of cycles are counted separately, or the many events that are always exact would
// hide them.
MachineNoise noise_of(const std::map<std::string_view, Extremes>& controls, const IdSet& timed) {
  Outliers cycles;
  Outliers events;
  for (const auto& [name, control] : controls) {
    for (const Measurement* side : {control.fast.measurement, control.slow.measurement}) {
      cycles.add(side->counts.cycles, side->repetitions);
      for (const Series& one : side->counts.series) {
        if (!timed.contains(one.event)) events.add(one.samples, side->repetitions);
      }
    }
  }
  return std::max(cycles.noise(), events.noise());
}

Timing learn_from(const Source& source, const std::vector<const Entry*>& entries) {
  Timing timing;
  std::map<EventId, Votes> votes;
  const std::map<std::string_view, Extremes> controls = find_extremes(entries);
  for (const auto& [name, control] : controls) {
    if (control.slow.cycles > kLeastSlowdown * control.fast.cycles) {
      ++timing.controls;
      vote(control, votes, timing.tested);
    } else if (control.slow.entry->is<ControlEntry>()) {
      timing.dropped.emplace_back(name);
    }
  }
  for (const auto& [event, count] : votes) {
    if (follows_time(count, timing.controls)) timing.follows_time.insert(event);
  }
  // Marking instructions as tested exempts it from the fallback test of equalling cycles, which it
  // would meet in any code that runs at one instruction a cycle.
  const EventId instructions = EventTable(find_chip(source.chip)).instructions().id;
  if (instructions) timing.tested.insert(instructions);
  timing.noise = noise_of(controls, timing.follows_time);
  return timing;
}

}  // namespace

Timing learn_timing(const Recording& recording) {
  std::vector<const Entry*> entries;
  entries.reserve(recording.entries.size());
  for (const Entry& entry : recording.entries) entries.push_back(&entry);
  return learn_from(recording.source, entries);
}

Timings::Timings(const Recording& recording) {
  std::map<std::size_t, std::vector<const Entry*>> sections;
  for (const Entry& entry : recording.entries) sections[entry.section].push_back(&entry);
  for (const auto& [section, entries] : sections) {
    Timing timing = learn_from(recording.source, entries);
    if (timing.controls > 0) by_section_[section] = std::move(timing);
  }
  if (by_section_.size() < sections.size()) of_the_rest_ = learn_timing(recording);
}

const Timing& Timings::of(const Entry& entry) const {
  const auto own = by_section_.find(entry.section);
  return own == by_section_.end() ? of_the_rest_ : own->second;
}

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/pairs/timing.h"
#include "analysis/pairs/verdict.h"
#include "recording/recording.h"

namespace m1pmu {

struct CounterRate {
  Counter counter;
  double rate;  // before the harness's counts are subtracted
};

// What one pair shows of one event.
struct Finding {
  EventId event;
  Verdict verdict = Verdict::Noise;
  Rate real;
  Rate fake;
  Rate delta;
  std::size_t samples = 0;  // the number of runs of the side that has fewer
  // Whether every run of each side gave the same count. Nothing if there were too few to say.
  std::optional<bool> exact;
  // Where it counted. Nothing unless it was tried on every counter.
  std::optional<CounterMask> counters;
  std::vector<CounterRate> disagreement;  // each counter's rate, if they disagree
};

struct PairResult {
  std::string name;
  std::optional<Failure> failure;
  double expect = 1;
  std::uint64_t runs = 0;
  std::uint64_t dropped = 0;
  std::string meant_for;  // the event that it should raise: the first of its `//@ events`
  IdSet measured;         // the ids that were read on both sides
  // How many more instructions a repetition of the real side has, where that is known.
  double extra_instructions = 0;
  bool too_short = false;  // a run was mostly harness, or held too few of the expected events
  // Hit and Only first, nearest to the expected rate on top. Silent events are left out.
  std::vector<Finding> findings;
  const Entry* entry = nullptr;  // null unless the two sides were written as a pair
  std::vector<Located> sides;    // the real side and then the fake one, if --pair named it

  // Null if the event was silent or not measured.
  const Finding* find(EventId event) const;
};

// The rates are judged against the expected rate of the real side's entry.
PairResult compare_measurements(const Located& real, const Located& fake, const Timing& timing);

// An entry of kind Pair or Control.
PairResult analyze_pair(const Entry& entry, const Timing& timing);
// Every entry of kind Pair, in order.
std::vector<PairResult> analyze_pairs(const Recording& recording);

// Warns of what makes the verdicts doubtful: a noisy machine, missing controls, or short runs.
std::vector<std::string> pair_warnings(const Recording& recording, const Timings& timings,
                                       std::span<const PairResult> results);

// Each of `pairs` is the name of a recorded pair, or "REAL:FAKE" for two measurements or entries
// that have one measurement. A REAL or FAKE that the recording lacks fails that result. Throws
// Usage for any other name.
std::vector<PairResult> analyze_named_pairs(const Recording& recording,
                                            const std::vector<std::string>& pairs,
                                            const Timings& timings);

}  // namespace m1pmu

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
  double rate;  // with the harness's share still in it
};

// What one pair shows of one event.
struct Finding {
  EventId event;
  Verdict verdict = Verdict::Noise;
  Rate real;
  Rate fake;
  Rate delta;
  std::size_t samples = 0;  // runs behind the side that has fewer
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
  std::string meant_for;  // the first of the snippet's `events`; may be empty
  IdSet measured;         // on both sides
  // How many more instructions a repetition of the real side has, where that is known.
  double extra_instructions = 0;
  bool too_short = false;  // a run was mostly harness, or held too few of the expected events
  // Hit and Only first, nearest to the expected rate on top. Silent events are left out.
  std::vector<Finding> findings;
  const Entry* entry = nullptr;  // null unless the two sides were written as a pair
  std::vector<Located> sides;    // of a pair that was named: the real one, then the fake one

  // Null if the event was silent or not measured.
  const Finding* find(EventId event) const;
};

// The rates are judged against the expected rate of the real side's entry.
PairResult compare_measurements(const Located& real, const Located& fake, const Timing& timing);

// An entry of kind Pair or Control.
PairResult analyze_pair(const Entry& entry, const Timing& timing);
// Every entry of kind Pair, in order.
std::vector<PairResult> analyze_pairs(const Recording& recording);

// What casts doubt on the verdicts: a noisy machine, missing controls, runs that are too short.
std::vector<std::string> pair_warnings(const Recording& recording, const Timings& timings,
                                       std::span<const PairResult> results);

// Each "REAL:FAKE" names two measurements, or entries with one. A name that the recording lacks
// fails that result. Throws Usage if there is no colon.
std::vector<PairResult> analyze_named_pairs(const Recording& recording,
                                            const std::vector<std::string>& pairs,
                                            const Timings& timings);

}  // namespace m1pmu

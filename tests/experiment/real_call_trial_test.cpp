// The trial of a function's calls, on a real M1's repeated runs of the same code.

#include <gtest/gtest.h>

#include <algorithm>

#include "experiment/runner/call_trial.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

// Each published run stands for one call. If `grows`, a call does 1% more than the one before.
CallHabit habit_of(const Counts& counts, const EventTable& events, bool grows) {
  std::size_t call = 0;
  const auto next_run = [&](const RunRequest& request) {
    Reading reading;
    if (request.variant != Variant::Real) return reading;
    const auto sample = [&](EventId event) -> std::uint64_t {
      const auto found = std::ranges::find(counts.series, event, &Series::event);
      if (found == counts.series.end()) return 0;
      return found->samples[call % found->samples.size()] * (100 + (grows ? call : 0)) / 100;
    };
    reading.counts[kInstructionCounter] = sample(EventId{0x8c});
    for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
      if (request.selection[counter]) reading.counts[counter] = sample(request.selection[counter]);
    }
    ++call;
    return reading;
  };
  return CallTrial(next_run, events, false).examine(Variant::Real);
}

TEST(CallTrial, ACountThatOnceReadsLowIsNoChangeOfWork) {
  const EventTable events(find_chip("m1"));
  for (int low_run = 1; low_run <= 3; ++low_run) {
    int runs = 0;
    const auto run = [&](const RunRequest&) {
      Reading reading;
      reading.counts[kInstructionCounter] = runs++ == low_run ? 19 : 20;
      return reading;
    };
    EXPECT_EQ(CallTrial(run, events, false).examine(Variant::Real), CallHabit::Steady);
  }
}

TEST(RealCallTrial, FirestormsNoiseIsToldFromAChangeOfWork) {
  SKIP_WITHOUT_CORPUS();
  const EventTable events(find_chip("m1"));
  int all = 0;
  int steady = 0;
  int seen_to_grow = 0;
  for (const Recording& part : read_recording(applecpu_recording()).parts) {
    if (part.source.core != "firestorm") continue;
    for (const Entry& entry : part.entries) {
      for (const Measurement& measurement : entry.measurements) {
        ++all;
        steady += habit_of(measurement.counts, events, false) == CallHabit::Steady ? 1 : 0;
        seen_to_grow += habit_of(measurement.counts, events, true) == CallHabit::Drifts ? 1 : 0;
      }
    }
  }
  // The figures that docs/evidence.md states.
  EXPECT_EQ(all, 15764);
  EXPECT_EQ(steady, all);
  EXPECT_EQ(seen_to_grow, all);
}

}  // namespace
}  // namespace m1pmu

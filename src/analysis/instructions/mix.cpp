#include "analysis/instructions/mix.h"

#include <algorithm>

#include "analysis/rates/rate.h"

namespace m1pmu {

TimeMix recorded_mixes(const Entry& entry) {
  return [&entry](const Mix& wanted) -> std::optional<MixTiming> {
    for (const Measurement& test : entry.measurements) {
      if (!test.is(TestRole::Mix)) continue;
      const Mix& mix = test.purpose->mix;
      if (mix.subject != wanted.subject || mix.blocker != wanted.blocker) continue;
      MixTiming timing{.mix = mix, .test = &test};
      // Use the fastest run and not the median. Disturbances only add cycles, and an error of 1%
      // matters here.
      const Samples& runs = test.counts.cycles;
      if (test.failure || runs.empty()) return timing;
      const double cycles = rate_of({*std::min_element(runs.begin(), runs.end())},
                                    entry.harness.of(test).cycles, test.repetitions)
                                ->value;
      if (cycles > 0) timing.cycles = cycles;
      return timing;
    }
    return std::nullopt;
  };
}

}  // namespace m1pmu

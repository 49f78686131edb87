#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "recording/recording.h"

// The timings from which pipes are found. A mix is a loop of a blocker's copies, with copies of
// another instruction among them. The search asks for each through a TimeMix, so the same code can
// either run the mixes on a core or read them back from a recording.
namespace m1pmu {

// The subject of a mix that has only a form's helpers, the instructions that it cannot run without.
inline constexpr std::string_view kFormsHelpers = "helpers";

struct MixTiming {
  Mix mix;  // as it was run, which may be with other numbers of copies than were asked for
  std::optional<double> cycles;  // of one repetition; absent if the test failed
  const Measurement* test = nullptr;
};

// Gives nothing if the mix was not run at all.
using TimeMix = std::function<std::optional<MixTiming>(const Mix&)>;

// The mixes that an entry holds. It may not outlive the entry.
TimeMix recorded_mixes(const Entry& entry);

}  // namespace m1pmu

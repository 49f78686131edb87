#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "recording/recording.h"

// The timings from which pipes are found. The method asks for each through a TimeMix, so the same
// code chooses what to run on a core and reads it back from a recording.
namespace m1pmu {

// The entry that holds the blockers' own tests.
inline constexpr std::string_view kBlockersEntry = "pipe blockers";
// The subject of a mix in a form's own entry.
inline constexpr std::string_view kOwnForm = "form";

// Independent copies of two instructions, interleaved. A blocker is named by its mnemonic.
struct Mix {
  std::string subject;  // empty for the blocker alone
  unsigned copies = 0;
  std::string blocker;
  unsigned blocker_copies = 0;
};

// For Measurement::test: "pipes: 4 form with 30 add", or "pipes: 24 add".
std::string mix_title(const Mix& mix);
std::optional<Mix> parse_mix_title(std::string_view title);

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

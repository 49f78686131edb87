#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/pairs/pairs.h"
#include "base/text.h"

namespace m1pmu {

std::vector<std::string> pair_warnings(const Recording& recording, const Timings& timings,
                                       std::span<const PairResult> results) {
  std::vector<std::string> warnings;
  std::set<const Timing*> used;
  for (const Entry& entry : recording.entries) {
    if (entry.is<ControlEntry>() && entry.failure) {
      warnings.push_back("a timing control failed: " + entry.failure->describe());
    }
    const Timing& timing = timings.of(entry);
    if (results.empty() || !used.insert(&timing).second) continue;
    if (timing.noise == MachineNoise::TooHigh) {
      warnings.emplace_back(
          "the machine is too noisy: most runs of steady code were over 5% off, so every event is "
          "unstable; stop other work, or pick another CPU with --cpu");
      continue;
    }
    for (const std::string& control : timing.dropped) {
      warnings.push_back(fmt::format(
          "the timing control {} was dropped, because its two sides ran at about the same speed; "
          "a stall that only it provokes may pass for a hit",
          control));
    }
  }
  std::vector<std::string> too_short;
  for (const PairResult& pair : results) {
    if (pair.too_short) too_short.push_back(pair.name);
  }
  if (!too_short.empty()) {
    warnings.push_back(fmt::format(
        "{}: a run is too short to tell the snippet's events from the harness's, so there are no "
        "verdicts; raise 'iterations', or leave it out",
        first_few(too_short)));
  }
  const auto has_verdicts = [](const PairResult& pair) { return !pair.findings.empty(); };
  if (!timings.any_controls() && std::any_of(results.begin(), results.end(), has_verdicts)) {
    warnings.emplace_back(
        "the recording has no timing controls, so an event that only follows how long the code ran "
        "may pass for a hit");
  }
  return warnings;
}

}  // namespace m1pmu

#include "analysis/overview/run_warnings.h"

#include <fmt/format.h>

#include "analysis/rates/thresholds.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// Code that uses no more memory than this, half of the smallest L2, stays in the caches. They run
// at the core's clock rate, so its cycles do not depend on that rate.
constexpr std::uint64_t kMemoryThatStaysCached = 2 * kMiB;

}  // namespace

std::vector<std::string> run_warnings(const Recording& recording) {
  std::vector<std::string> moved;
  std::vector<std::string> preempted;
  std::vector<std::string> warnings;
  for (const Entry& entry : recording.entries) {
    if (entry.is<ProfileEntry>()) continue;  // its warnings are printed with the profile
    for (const std::string& text : entry.ran.warnings) warnings.push_back(entry.name + ": " + text);
    const ClockRate clock = entry.tally.clock.value_or(ClockRate{});
    if (clock.memory_bytes > kMemoryThatStaysCached &&
        clock.highest_hz > kSteadyClockRatio * clock.lowest_hz) {
      moved.push_back(fmt::format("{} ({:.2f} to {:.2f} GHz)", entry.name, clock.lowest_hz / 1e9,
                                  clock.highest_hz / 1e9));
    }
    if (entry.tally.kept_preempted > 0) {
      preempted.push_back(
          fmt::format("{} ({})", entry.name, count_of(entry.tally.kept_preempted, "run")));
    }
  }
  if (!moved.empty()) {
    warnings.push_back("the clock rate moved during " + first_few(moved) +
                       ". That changes the latency of main memory in cycles; `m1pmu doctor` gives "
                       "the command that holds the clock steady");
  }
  if (!preempted.empty()) {
    warnings.push_back("runs were kept although they were preempted, in " + first_few(preempted) +
                       ". Misses and cycles may read high; stop other work on that CPU, or lower "
                       "'iterations'");
  }
  return warnings;
}

}  // namespace m1pmu

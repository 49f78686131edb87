#include "backend/hardware/handler_share.h"

#include <algorithm>
#include <cmath>

#include "chip/events.h"

namespace m1pmu {

void subtract_handler(Reading& reading, const RunRequest& request, const Chip& chip,
                      const std::function<Reading(const RunRequest&)>& run) {
  if (reading.handled_faults == 0) return;
  reading.time.reset();  // most of it was the kernel's
  if (reading.disturbed) return;

  // More passes would only take time: an event that counts alike in each is scaled exactly.
  constexpr std::uint64_t kMostPasses = 1000;
  const std::uint64_t passes = std::min(reading.handled_faults, kMostPasses);
  const Reading handler = run({.selection = request.selection, .rehearsed_faults = passes});
  reading.disturbed = handler.disturbed;
  // A timeline's points must stay at the cycles at which the counters froze.
  const auto is_clock = [&](Counter counter) {
    return request.freeze_after &&
           (counter == kCycleCounter || request.selection[counter] == EventTable(chip).cycles().id);
  };
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    std::optional<std::uint64_t>& count = reading.counts[counter];
    if (!count || is_clock(counter)) continue;
    const double each =
        static_cast<double>(handler.counts[counter].value_or(0)) / static_cast<double>(passes);
    *count -= std::min<std::uint64_t>(
        *count, std::llround(each * static_cast<double>(reading.handled_faults)));
  }
}

}  // namespace m1pmu

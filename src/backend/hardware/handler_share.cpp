#include "backend/hardware/handler_share.h"

#include <algorithm>
#include <cmath>

#include "chip/events.h"

namespace m1pmu {

void subtract_handler(Reading& reading, const RunRequest& request, const Chip& chip,
                      const std::function<Reading(const RunRequest&)>& run) {
  if (reading.handled_faults == 0) return;
  reading.time.reset();  // most of that time was spent in the kernel
  if (reading.disturbed) return;

  // The counts of these passes are scaled up to the number of faults. More passes would only take
  // time, since an event that counts the same in each pass scales exactly.
  constexpr std::uint64_t kMostPasses = 1000;
  const std::uint64_t passes = std::min(reading.handled_faults, kMostPasses);
  const Reading handler = run({.selection = request.selection, .rehearsed_faults = passes});
  reading.disturbed = handler.disturbed;
  // Subtract nothing from a timeline's clocks, since its points must stay at the cycles at which
  // the counters froze.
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

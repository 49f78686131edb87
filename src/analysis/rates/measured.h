#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/rates/rate.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

struct MeasuredEvent {
  Event event;
  std::optional<Rate> rate;  // nothing if it was not counted
  // If another tool scaled it, the fraction of the run that was counted.
  std::optional<double> scaled;
};

// What `measure` found for one snippet, per repetition.
struct Measured {
  std::vector<MeasuredEvent> events;
  std::optional<double> cycles;
  std::optional<double> ipc;        // analyze_recording() sets it, as it does the other metrics
  std::optional<Rate> cycles_rate;  // `cycles`, with their interval
};

// The events that an entry asked for. One that `table` cannot name keeps its label and has no id.
std::vector<Event> asked_events(const Entry& entry, const EventTable& table);

// Nothing unless the tool that counted the event scaled it up.
std::optional<double> scaled_share(const Event& event, const Measurement& measurement);

// For an entry that stands alone and did not fail.
Measured find_measured(const Entry& entry, const EventTable& table);

}  // namespace m1pmu

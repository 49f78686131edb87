#include "recording/recording.h"

#include <algorithm>

namespace m1pmu {

bool Counts::measured(EventId event) const {
  return swept.contains(event) || std::any_of(series.begin(), series.end(), [&](const Series& one) {
           return one.event == event && !one.samples.empty();
         });
}

Samples& Counts::samples_of(EventId event, std::optional<Counter> counter) {
  for (Series& one : series) {
    if (one.event == event && one.counter == counter) return one.samples;
  }
  series.push_back({event, counter, {}});
  return series.back().samples;
}

const Counts& Baseline::of(const Measurement& measurement) const {
  const auto found = measurement.at ? by_point.find(*measurement.at) : by_point.end();
  return found == by_point.end() ? static_cast<const Counts&>(*this) : found->second;
}

std::optional<Located> find_measurement(const Recording& recording, std::string_view name) {
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      if (measurement.name == name) return Located{&entry, &measurement};
    }
  }
  return std::nullopt;
}

}  // namespace m1pmu

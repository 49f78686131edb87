#include "analysis/rates/rate_table.h"

#include <map>
#include <utility>

namespace m1pmu {

RateCell cell_of(const Rate& rate, std::size_t runs) {
  const float scatter = runs < kFewestRuns ? kUnseenScatter : 1;
  return {static_cast<float>(rate.value), static_cast<float>(rate.interval.low) / scatter,
          static_cast<float>(rate.interval.high) * scatter};
}

bool clearly_differ(const RateCell& a, const RateCell& b) {
  const RateCell& lower = a.value < b.value ? a : b;
  const RateCell& upper = a.value < b.value ? b : a;
  return upper.low - lower.high > tolerance_at(upper.value);
}

std::vector<Located> whole_measurements(const Recording& recording) {
  std::vector<Located> whole;
  for (const Entry& entry : recording.entries) {
    if (entry.failure || entry.is<SurveyEntry, TimelineEntry, FusionEntry>()) {
      continue;
    }
    for (const Measurement& measurement : entry.measurements) {
      if (!measurement.failure) whole.push_back({&entry, &measurement});
    }
  }
  return whole;
}

RateTable::RateTable(std::vector<Located> rows) : rows_(std::move(rows)) {
  std::map<EventId, std::vector<RateCell>> by_event;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const Measurement& measurement = *rows_[row].measurement;
    const SeriesIndex index(measurement.counts);
    for (const auto& [event, rate] : rates_of(measurement, rows_[row].entry->harness)) {
      by_event.try_emplace(event, rows_.size()).first->second[row] =
          cell_of(rate, index.runs(event));
    }
  }
  for (auto& [event, column] : by_event) {
    const auto counted = [](const RateCell& reading) { return reading.high > 0; };
    if (std::none_of(column.begin(), column.end(), counted)) continue;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!column[row].measured() && rows_[row].measurement->counts.swept.contains(event)) {
        column[row].value = 0;
      }
    }
    events_.push_back(event);
    columns_.push_back(std::move(column));
  }
}

std::vector<RateCell> RateTable::column_of(EventId event) const {
  const auto found = std::lower_bound(events_.begin(), events_.end(), event);
  if (found != events_.end() && *found == event) return columns_[found - events_.begin()];
  std::vector<RateCell> column(rows_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (rows_[row].measurement->counts.measured(event)) column[row].value = 0;
  }
  return column;
}

}  // namespace m1pmu

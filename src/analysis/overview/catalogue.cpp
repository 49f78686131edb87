#include "analysis/overview/catalogue.h"

#include <algorithm>
#include <map>
#include <utility>

namespace m1pmu {
namespace {

constexpr std::size_t kMostExampleMeasurements = 4;

IdSet ids_read_in(const Recording& recording) {
  IdSet ids;
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      ids.insert(measurement.counts.swept);
      for (const Series& series : measurement.counts.series) {
        if (!ids.contains(series.event)) ids.insert(series.event);
      }
    }
  }
  return ids;
}

// This includes timelines and surveys, which the search for rules leaves out.
IdSet ids_counting_in(const Recording& recording) {
  IdSet ids;
  const auto counts = [](std::uint64_t sample) { return sample > 0; };
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      for (const Series& series : measurement.counts.series) {
        if (ids.contains(series.event)) continue;
        if (std::any_of(series.samples.begin(), series.samples.end(), counts)) {
          ids.insert(series.event);
        }
      }
    }
  }
  return ids;
}

std::vector<Located> example_measurements(const CatalogueEntry& entry, const Recording& recording) {
  std::vector<Located> examples;
  for (const Move& move : entry.moves) {
    if (examples.size() >= kMostExampleMeasurements) break;
    for (const Entry& pair : recording.entries) {
      if (!pair.is<PairEntry>() || pair.name != move.pair->name) continue;
      for (const Measurement& side : pair.measurements) examples.push_back({&pair, &side});
    }
  }
  if (!examples.empty()) return examples;
  for (const Example& example : entry.explanation.raised_by) {
    if (examples.size() >= kMostExampleMeasurements) break;
    if (const auto found = find_measurement(recording, example.measurement)) {
      examples.push_back(*found);
    }
  }
  return examples;
}

}  // namespace

CounterMask CatalogueEntry::usable_counters() const {
  if (!measured_counters) return event.counters;
  const CounterMask both = *measured_counters & event.counters;
  const bool table_is_sure = event.counters_known && !event.counters_assumed;
  return table_is_sure && !both.empty() ? both : *measured_counters;
}

std::vector<CatalogueEntry> catalogue_events(const Recording& recording,
                                             std::span<const PairResult> pairs,
                                             const Explanations& explanations,
                                             const EventTable& table) {
  const IdSet read = ids_read_in(recording);
  const IdSet counting = ids_counting_in(recording);
  IdSet listed = counting;
  for (const Event& event : table.events()) {
    if (event.id && !event.name.empty()) listed.insert(event.id);
  }
  const std::map<EventId, CounterMask> counters = measured_counters(pairs);
  std::map<EventId, std::vector<Conflict>> conflicts;
  for (const Conflict& one : find_conflicts(pairs, table)) conflicts[one.event].push_back(one);
  std::map<EventId, std::vector<Move>> moves;
  for (MappedEvent& one : map_events(pairs)) moves[one.event] = std::move(one.moves);

  std::vector<CatalogueEntry> catalogue;
  for (const EventId id : listed.list()) {
    CatalogueEntry entry{.event = table.at(id),
                         .measured = read.contains(id),
                         .counted = counting.contains(id),
                         .explanation = explanations.of(id),
                         .moves = std::move(moves[id]),
                         .conflicts = std::move(conflicts[id])};
    if (counters.contains(id)) entry.measured_counters = counters.at(id);
    entry.examples = example_measurements(entry, recording);
    catalogue.push_back(std::move(entry));
  }
  return catalogue;
}

}  // namespace m1pmu

#include "analysis/overview/own_names.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "analysis/rates/statistics.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

// The mean of the relative differences between an event and a fixed counter.
double distance_from_fixed(const Recording& recording, EventId id, Counter fixed) {
  const auto middle = [](const Samples& runs) { return median({runs.begin(), runs.end()}); };
  double sum = 0;
  std::size_t compared = 0;
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      const Counts& counts = measurement.counts;
      const double wanted = middle(fixed == kCycleCounter ? counts.cycles : counts.instructions);
      if (wanted == 0 || !counts.measured(id)) continue;
      double counted = 0;
      for (const Series& series : counts.series) {
        if (series.event == id) counted = std::max(counted, middle(series.samples));
      }
      sum += std::abs(counted / wanted - 1);
      ++compared;
    }
  }
  return compared == 0 ? std::numeric_limits<double>::infinity() : sum / compared;
}

}  // namespace

bool is_map(const Recording& recording) {
  return recording.has<ControlEntry>() && recording.has<FormEntry>();
}

void add_names_of_map(const Recording& recording, EventTable& table) {
  if (is_map(recording)) add_inferred_names(names_alone(identify(recording)), table);
}

void name_fixed_candidates(std::vector<CatalogueEntry>& catalogue, const EventTable& table,
                           const Identification& found, const Recording& recording) {
  for (const Counter fixed : {kCycleCounter, kInstructionCounter}) {
    if ((fixed == kCycleCounter ? table.cycles() : table.instructions()).id) continue;
    const std::string name(name_of_fixed_event(fixed));
    std::vector<EventId> candidates;
    CatalogueEntry* best = nullptr;
    std::pair<double, int> best_rank;
    for (CatalogueEntry& entry : catalogue) {
      const IdentifiedEvent* one = found.find(entry.event.id);
      if (!one || !entry.event.name.empty() || std::ranges::count(one->candidates, name) == 0) {
        continue;
      }
      candidates.push_back(one->id);
      const std::pair rank(distance_from_fixed(recording, one->id, fixed),
                           -static_cast<int>(entry.usable_counters().size()));
      if (best && rank >= best_rank) continue;
      best = &entry;
      best_rank = rank;
    }
    if (!best) continue;
    best->event.name = name;
    best->event.name_inferred = true;
    best->event.fixed_counter = fixed;
    best->chosen_among = candidates;
  }
}

}  // namespace m1pmu

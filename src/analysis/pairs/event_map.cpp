#include "analysis/pairs/event_map.h"

#include <algorithm>

#include "analysis/rates/agreement.h"

namespace m1pmu {
namespace {

// The event's rate on each side of each pair, in units of the pair's expected rate.
std::vector<RateCell> rates_in_pairs(EventId event, std::span<const PairResult> results) {
  std::vector<RateCell> column;
  for (const PairResult& pair : results) {
    const Finding* finding = pair.find(event);
    for (const auto side : {&Finding::real, &Finding::fake}) {
      RateCell cell;
      if (pair.measured.contains(event)) cell.value = 0;
      if (finding != nullptr) cell = cell_of(finding->*side, finding->samples);
      const auto expect = static_cast<float>(pair.expect);
      column.push_back({cell.value / expect, cell.low / expect, cell.high / expect});
    }
  }
  return column;
}

// Agreement is not transitive, so an event joins a group only if it agrees with every member.
void group_same_events(std::span<const PairResult> results, std::vector<MappedEvent>& events) {
  std::map<EventId, std::vector<RateCell>> rates;
  std::vector<std::vector<MappedEvent*>> groups;
  for (MappedEvent& mapped : events) {
    const std::vector<RateCell>& own = rates[mapped.event] = rates_in_pairs(mapped.event, results);
    const auto fits = [&](const std::vector<MappedEvent*>& group) {
      return std::all_of(group.begin(), group.end(), [&](const MappedEvent* member) {
        return compare_events(own, rates.at(member->event)).same_event();
      });
    };
    const auto found = std::find_if(groups.begin(), groups.end(), fits);
    std::vector<MappedEvent*>& group = found != groups.end() ? *found : groups.emplace_back();
    for (MappedEvent* member : group) {
      member->same_as.push_back(mapped.event);
      mapped.same_as.push_back(member->event);
    }
    group.push_back(&mapped);
  }
}

}  // namespace

std::map<EventId, CounterMask> measured_counters(std::span<const PairResult> results) {
  std::map<EventId, std::map<CounterMask, int>> sightings;
  for (const PairResult& pair : results) {
    for (const Finding& finding : pair.findings) {
      if (!finding.counters || finding.verdict == Verdict::Unstable) continue;
      ++sightings[finding.event][*finding.counters];
    }
  }
  std::map<EventId, CounterMask> counters;
  for (const auto& [event, masks] : sightings) {
    counters[event] = std::max_element(masks.begin(), masks.end(), [](auto a, auto b) {
                        return a.second < b.second;
                      })->first;
  }
  return counters;
}

std::map<EventId, CounterMask> measured_counters(const Recording& recording) {
  return measured_counters(analyze_pairs(recording));
}

std::vector<MappedEvent> map_events(std::span<const PairResult> results) {
  std::map<EventId, MappedEvent> moved;
  for (const PairResult& pair : results) {
    for (const Finding& finding : pair.findings) {
      if (!is_moved(finding.verdict)) continue;
      moved[finding.event].moves.push_back({&pair, &finding});
    }
  }

  const std::map<EventId, CounterMask> counters = measured_counters(results);
  std::vector<MappedEvent> events;
  for (auto& [event, mapped] : moved) {
    mapped.event = event;
    const auto is_exact = [](const Move& move) { return move.finding->exact == true; };
    const auto exact_moves = std::count_if(mapped.moves.begin(), mapped.moves.end(), is_exact);
    mapped.exact = 2 * exact_moves >= std::ssize(mapped.moves);
    if (counters.contains(event)) mapped.counters = counters.at(event);
    std::stable_sort(mapped.moves.begin(), mapped.moves.end(), [](const Move& a, const Move& b) {
      return a.finding->verdict < b.finding->verdict;
    });
    events.push_back(std::move(mapped));
  }
  group_same_events(results, events);
  return events;
}

}  // namespace m1pmu

#include "analysis/event_map.h"

#include <algorithm>

namespace m1pmu {
namespace {

// An event's finding in each pair; null where it has none.
using Profile = std::vector<const Finding*>;

bool rates_differ(const Rate& a, const Rate& b, double expect) {
  const bool overlap = a.interval.low <= b.interval.high && b.interval.low <= a.interval.high;
  return !overlap && !are_alike(a.value, b.value, expect);
}

bool tells_apart(const PairResult& pair, const Finding* a, const Finding* b) {
  static const Finding silent;
  const Finding& first = a != nullptr ? *a : silent;
  const Finding& second = b != nullptr ? *b : silent;
  return rates_differ(first.real, second.real, pair.expect) ||
         rates_differ(first.fake, second.fake, pair.expect);
}

class Grouper {
 public:
  Grouper(std::span<const PairResult> results, const std::vector<MappedEvent>& events)
      : results_(results) {
    for (const MappedEvent& mapped : events) profiles_[mapped.event].resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      for (const Finding& finding : results[i].findings) {
        const auto found = profiles_.find(finding.event);
        if (found != profiles_.end()) found->second[i] = &finding;
      }
    }
  }

  // Likeness is not transitive, so an event joins a group only if it is like every member.
  std::vector<std::vector<EventId>> groups() const {
    std::vector<std::vector<EventId>> groups;
    for (const auto& profile : profiles_) {
      const EventId event = profile.first;
      const auto fits = [&](const std::vector<EventId>& group) {
        return std::all_of(group.begin(), group.end(),
                           [&](EventId member) { return look_alike(event, member); });
      };
      const auto group = std::find_if(groups.begin(), groups.end(), fits);
      (group != groups.end() ? *group : groups.emplace_back()).push_back(event);
    }
    return groups;
  }

 private:
  bool look_alike(EventId a, EventId b) const {
    const Profile& first = profiles_.at(a);
    const Profile& second = profiles_.at(b);
    bool seen_together = false;
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const PairResult& pair = results_[i];
      if (!pair.measured.contains(a) || !pair.measured.contains(b)) continue;
      if (tells_apart(pair, first[i], second[i])) return false;
      seen_together = seen_together || (first[i] != nullptr && second[i] != nullptr);
    }
    return seen_together;
  }

  std::span<const PairResult> results_;
  std::map<EventId, Profile> profiles_;
};

void add_groups(std::span<const PairResult> results, std::vector<MappedEvent>& events) {
  std::map<EventId, std::vector<EventId>> others;
  for (const std::vector<EventId>& group : Grouper(results, events).groups()) {
    for (const EventId member : group) std::erase(others[member] = group, member);
  }
  for (MappedEvent& mapped : events) mapped.same_as = std::move(others[mapped.event]);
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
  add_groups(results, events);
  return events;
}

}  // namespace m1pmu

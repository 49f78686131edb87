#include "chip/planner.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/error.h"

namespace m1pmu {
namespace {

// The order in which to try counters for an event whose mask is unknown. Every published mask but
// one includes counter 7, and most restricted ones include 6 and 5.
constexpr std::array kLikeliestCounters = {7, 6, 5, 4, 2, 3, 8, 9};

bool counters_are_a_guess(const Event& event) {
  return !event.counters_known && event.counters == kProgrammableCounters;
}

// The events that need a programmable counter, each once, in the order given.
std::vector<const Event*> programmable_events(std::span<const Event> events) {
  std::vector<const Event*> chosen;
  std::set<EventId> seen;
  for (const Event& event : events) {
    if (event.fixed_counter || !seen.insert(event.id).second) continue;
    if (event.counters.empty() || !event.counters.within(kProgrammableCounters)) {
      throw Error(ErrorKind::Usage, event.label() + " has no programmable counter to count on");
    }
    chosen.push_back(&event);
  }
  return chosen;
}

// For every set of counters, how many of the events can use no other.
std::map<CounterMask, int> demand_by_counters(const std::vector<const Event*>& events) {
  std::map<CounterMask, int> by_mask;
  for (const Event* event : events) ++by_mask[event->counters];
  std::map<CounterMask, int> demand;
  for (CounterMask set = kProgrammableCounters; !set.empty();
       set.bits = (set.bits - 1) & kProgrammableCounters.bits) {
    for (const auto& [mask, count] : by_mask) demand[set] += mask.within(set) ? count : 0;
  }
  return demand;
}

// By Hall's theorem, the passes suffice if no set of counters is needed by more events than its
// size times the number of passes.
std::size_t fewest_passes(const std::vector<const Event*>& events) {
  int passes = 1;
  for (const auto& [set, count] : demand_by_counters(events)) {
    passes = std::max(passes, (count + set.size() - 1) / set.size());
  }
  return passes;
}

// A bipartite matching of events to counters, in which each counter takes one event for each pass.
class Matching {
 public:
  explicit Matching(std::size_t passes) : passes_(passes) {}

  void add(const Event& event) {
    std::vector<Counter> wanted = event.counters.list();
    if (counters_are_a_guess(event)) {
      wanted.assign(kLikeliestCounters.begin(), kLikeliestCounters.end());
    } else {
      std::stable_partition(wanted.begin(), wanted.end(), [&](Counter c) { return has_room(c); });
    }
    CounterMask tried;
    for (const Counter counter : wanted) {
      if (!make_room(counter, tried)) continue;
      (counters_are_a_guess(event) ? settled_ : movable_)[counter].push_back(&event);
      return;
    }
  }

  std::vector<const Event*> events_on(Counter counter) const {
    std::vector<const Event*> events = movable_[counter];
    events.insert(events.end(), settled_[counter].begin(), settled_[counter].end());
    return events;
  }

 private:
  bool has_room(Counter counter) const {
    return movable_[counter].size() + settled_[counter].size() < passes_;
  }

  // Follows an augmenting path: moves one event off a full counter, and so on from there.
  bool make_room(Counter counter, CounterMask& tried) {
    if (has_room(counter)) return true;
    if (tried.has(counter)) return false;
    tried = tried | CounterMask::of(counter);
    std::vector<const Event*>& here = movable_[counter];
    for (auto event = here.begin(); event != here.end(); ++event) {
      for (Counter other = kFirstProgrammable; other < kCounterCount; ++other) {
        if (!(*event)->counters.has(other) || !make_room(other, tried)) continue;
        movable_[other].push_back(*event);
        here.erase(event);
        return true;
      }
    }
    return false;
  }

  std::size_t passes_;
  std::array<std::vector<const Event*>, kCounterCount> movable_;
  std::array<std::vector<const Event*>, kCounterCount> settled_;
};

Pass fixed_placements(std::span<const Event> events) {
  Pass pass;
  for (const Counter counter : {kCycleCounter, kInstructionCounter}) {
    const auto fixed_here = [&](const Event& event) { return event.fixed_counter == counter; };
    const auto found = std::find_if(events.begin(), events.end(), fixed_here);
    if (found != events.end()) pass.push_back({*found, counter});
  }
  return pass;
}

std::vector<Pass> plan_fewest_passes(std::span<const Event> events) {
  std::vector<const Event*> waiting = programmable_events(events);
  const auto urgency = [](const Event* event) {
    return std::tuple(counters_are_a_guess(*event), event->counters.size(), event->id);
  };
  std::sort(waiting.begin(), waiting.end(),
            [&](const Event* a, const Event* b) { return urgency(a) < urgency(b); });

  std::vector<Pass> passes(fewest_passes(waiting), fixed_placements(events));
  Matching matching(passes.size());
  for (const Event* event : waiting) matching.add(*event);
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    auto pass = passes.begin();
    for (const Event* event : matching.events_on(counter)) (pass++)->push_back({*event, counter});
  }
  return passes;
}

// The events of each metric. The sets that are hardest to place come first.
std::vector<std::vector<Event>> inseparable_sets(std::span<const Event> events) {
  std::map<std::string, std::vector<Event>> by_metric;
  for (const Event* event : programmable_events(events)) {
    for (const std::string& metric : event->metrics) by_metric[metric].push_back(*event);
  }
  std::vector<std::vector<Event>> sets;
  for (const auto& [metric, set] : by_metric) {
    if (!smallest_clash(set)) {
      sets.push_back(set);
      continue;
    }
    // A metric's events may not fit one pass, with the masks of --db or with dead counters. They
    // are then placed one by one.
    for (const Event& event : set) sets.push_back({event});
  }
  const auto urgency = [](const std::vector<Event>& set) {
    return std::pair(-std::ssize(set), set.front().counters.size());
  };
  std::stable_sort(sets.begin(), sets.end(),
                   [&](const auto& a, const auto& b) { return urgency(a) < urgency(b); });
  return sets;
}

// Adds a set to the pass that it adds the fewest events to. False if none has room.
bool join_a_pass(const std::vector<Event>& set, std::vector<std::vector<Event>>& passes) {
  std::vector<Event>* best = nullptr;
  std::size_t fewest = set.size() + 1;
  for (std::vector<Event>& pass : passes) {
    std::vector<Event> joined = pass;
    joined.insert(joined.end(), set.begin(), set.end());
    const std::size_t added = programmable_events(joined).size() - programmable_events(pass).size();
    if (added >= fewest || smallest_clash(joined)) continue;
    best = &pass;
    fewest = added;
  }
  if (best) best->insert(best->end(), set.begin(), set.end());
  return best != nullptr;
}

}  // namespace

std::vector<Pass> plan_passes(std::span<const Event> events) {
  std::vector<Pass> fewest = plan_fewest_passes(events);
  if (fewest.size() == 1) return fewest;
  std::vector<std::vector<Event>> groups;
  for (const std::vector<Event>& set : inseparable_sets(events)) {
    if (!join_a_pass(set, groups)) groups.push_back(set);
  }
  if (groups.empty()) return fewest;

  std::vector<Event> rest;
  for (const Event* event : programmable_events(events)) {
    if (event->metrics.empty() && !join_a_pass({*event}, groups)) rest.push_back(*event);
  }
  if (!rest.empty()) groups.push_back(rest);
  std::vector<Pass> passes;
  for (std::vector<Event>& group : groups) {
    for (const Placement& fixed : fixed_placements(events)) group.push_back(fixed.event);
    for (Pass& pass : plan_fewest_passes(group)) passes.push_back(std::move(pass));
  }
  return passes;
}

Selection selection_of(const Pass& pass) {
  Selection selection{};
  for (const Placement& placement : pass) {
    if (placement.counter >= kFirstProgrammable) selection[placement.counter] = placement.event.id;
  }
  return selection;
}

std::optional<Clash> smallest_clash(std::span<const Event> events) {
  const std::vector<const Event*> wanted = programmable_events(events);
  std::optional<CounterMask> tightest;
  for (const auto& [set, count] : demand_by_counters(wanted)) {
    if (count > set.size() && (!tightest || set.size() < tightest->size())) tightest = set;
  }
  if (!tightest) return std::nullopt;
  Clash clash{.counters = *tightest};
  for (const Event* event : wanted) {
    if (event->counters.within(*tightest)) clash.events.push_back(*event);
  }
  clash.events.resize(tightest->size() + 1);
  return clash;
}

std::vector<std::optional<Counter>> first_fit(std::span<const Event> events) {
  std::vector<std::optional<Counter>> counters;
  CounterMask taken;
  for (const Event& event : events) {
    CounterMask usable = event.counters;
    if (event.fixed_counter) usable = usable | CounterMask::of(*event.fixed_counter);
    const std::vector<Counter> choices = usable.list();
    const auto free =
        std::find_if(choices.begin(), choices.end(), [&](Counter c) { return !taken.has(c); });
    counters.push_back(free == choices.end() ? std::nullopt : std::optional(*free));
    if (free != choices.end()) taken = taken | CounterMask::of(*free);
  }
  return counters;
}

}  // namespace m1pmu

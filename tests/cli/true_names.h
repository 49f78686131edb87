#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/identify/identify.h"
#include "base/random.h"
#include "sim/machine/sim.h"

namespace m1pmu {

// Apple's names on a scrambled chip, from the simulator's wiring.
class TrueNames {
 public:
  explicit TrueNames(const BackendOptions& options)
      : wiring_(simulated_wiring(options)), table_(unknown_chip()) {
    const EventTable apples(find_chip(*options.chip));
    for (const Wire& wire : wiring_.wires()) {
      const std::string name = apples.at(wire.original).name;
      if (name.empty()) continue;
      table_.merge({.id = wire.id, .name = name});
      things_.insert(wire.activities);
    }
  }

  // The named events that count, where two names for one thing count as one.
  std::size_t things() const { return things_.size(); }

  // Each wrong name, each event of the chip that is called absent, and each that is denied its id.
  std::vector<std::string> wrong_claims(const Identification& found) const {
    std::vector<std::string> wrong;
    for (const IdentifiedEvent& event : found.events) {
      if (event.name.empty()) continue;
      const EventId owner = owner_of(event.name);
      const bool has_it =
          owner ? owner == event.id || owner == event.twin : is_unlisted(event.id, event.name);
      if (!has_it) wrong.push_back(to_string(event.id) + " is not " + event.name);
    }
    for (const std::string& name : found.absent) {
      if (owner_of(name)) wrong.push_back(name + " is not absent");
    }
    for (const TableCheck& check : check_table(found, table_)) {
      if (check.verdict == TableCheck::Verdict::Disagrees) {
        wrong.push_back(check.name + ": " + check.detail);
      }
    }
    return wrong;
  }

 private:
  EventId owner_of(const std::string& name) const { return table_.find(name).value_or(Event{}).id; }

  // M2 keeps the event that is SCHEDULE_UOP on M1, though Apple's table of M2 leaves it out.
  bool is_unlisted(EventId id, const std::string& name) const {
    const Wire* wire = wiring_.find(id);
    return name == "SCHEDULE_UOP" && wire != nullptr &&
           wire->original == EventTable(find_chip("m1")).resolve(name).id;
  }

  Wiring wiring_;
  EventTable table_;
  std::set<std::vector<Activity>> things_;
};

// What a sweep of some of the pairs would have recorded. The draws run from one pair to nearly all,
// and the small sizes, where most can go wrong, come most often.
inline Recording some_pairs_of(const Recording& sweep, std::size_t draw, std::size_t draws,
                               Random& random) {
  Recording part{.source = sweep.source};
  std::vector<const Entry*> pairs;
  for (const Entry& entry : sweep.entries) {
    if (entry.is<PairEntry>()) {
      pairs.push_back(&entry);
    } else {
      part.entries.push_back(entry);
    }
  }
  random.shuffle(pairs);
  pairs.resize(1 + pairs.size() * draw * draw / (draws * draws));
  for (const Entry* pair : pairs) part.entries.push_back(*pair);
  return part;
}

}  // namespace m1pmu

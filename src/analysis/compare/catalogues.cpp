#include "analysis/compare/catalogues.h"

#include <algorithm>
#include <set>

#include "analysis/rates/thresholds.h"
#include "recording/file.h"

namespace m1pmu {
namespace {

// The cores of one chip number their events alike. A chip without a name is known by its identity.
bool are_of_one_chip(const Source& a, const Source& b) {
  if (a.chip != b.chip) return false;
  const auto fact = [](const Source& source, const char* key) {
    return source.machine.contains(key) ? source.machine.at(key) : "";
  };
  if (a.chip != unknown_chip().name) return fact(a, "scramble") == fact(b, "scramble");
  return std::ranges::all_of(kChipIdentityKeys,
                             [&](const char* key) { return fact(a, key) == fact(b, key); });
}

class EventPairer {
 public:
  EventPairer(const CataloguedCore& a, const CataloguedCore& b) : a_(a), b_(b) {}

  void pair_names() {
    for (const CatalogueEntry& one : a_.catalogue) {
      for (const CatalogueEntry& other : b_.catalogue) {
        if (!one.event.name.empty() && one.event.name == other.event.name)
          pair(one.event.id, other.event.id, PairedBy::Name);
      }
    }
  }

  void pair_ids() {
    for (const CataloguedCore* core : {&a_, &b_}) {
      for (const CatalogueEntry& one : core->catalogue)
        pair(one.event.id, one.event.id, PairedBy::Id);
    }
  }

  void pair_behaviour(const Diff& diff) {
    for (const EventMatch& match : diff.matches) {
      if (match.ambiguous()) continue;
      const CatalogueEntry* one = entry_of(a_, match.a.front());
      const CatalogueEntry* other = entry_of(b_, match.b.front());
      // Two events that have different names are not one, however alike they count.
      if (one != nullptr && other != nullptr && !one->event.name.empty() &&
          !other->event.name.empty())
        continue;
      pair(match.a.front(), match.b.front(),
           match.basis == MatchBasis::Id ? PairedBy::Id : PairedBy::Behaviour);
    }
  }

  std::vector<ComparedEvent> events;

 private:
  static const CatalogueEntry* entry_of(const CataloguedCore& core, EventId id) {
    const auto found = std::ranges::find_if(
        core.catalogue, [&](const CatalogueEntry& entry) { return entry.event.id == id; });
    return found == core.catalogue.end() ? nullptr : &*found;
  }

  void pair(EventId a, EventId b, PairedBy by) {
    if (taken_a_.contains(a) || taken_b_.contains(b)) return;
    taken_a_.insert(a);
    taken_b_.insert(b);
    const CatalogueEntry* one = entry_of(a_, a);
    const CatalogueEntry* other = entry_of(b_, b);
    if ((one == nullptr || !one->counted) && (other == nullptr || !other->counted)) return;
    ComparedEvent& event = events.emplace_back(ComparedEvent{a, b, by});
    if (one != nullptr && other != nullptr && one->measured_counters && other->measured_counters) {
      event.counters =
          one->measured_counters == other->measured_counters ? Likeness::Same : Likeness::Differs;
    }
  }

  const CataloguedCore& a_;
  const CataloguedCore& b_;
  std::set<EventId> taken_a_;
  std::set<EventId> taken_b_;
};

Likeness likeness_of_rates(const RateChanges& rates) {
  if (rates.compared == 0) return Likeness::Absent;
  if (rates.changes.empty()) return Likeness::Same;
  // Two noisy maps of one core differ in up to three measurements of some events.
  constexpr double kFewStrays = 3;
  const auto compared = static_cast<double>(rates.compared);
  const double strays =
      std::max(kStrayShare * compared, std::min(kFewStrays, kDoubtfulShare * compared));
  return static_cast<double>(rates.changes.size()) > strays ? Likeness::Differs : Likeness::Open;
}

}  // namespace

std::vector<ComparedEvent> compare_catalogues(const CataloguedCore& a, const CataloguedCore& b) {
  if (a.catalogue.empty() || b.catalogue.empty()) return {};
  const SharedRates shared(a.recording, b.recording);
  EventPairer pairer(a, b);
  pairer.pair_names();
  if (are_of_one_chip(a.recording.source, b.recording.source)) {
    pairer.pair_ids();
  } else if (!shared.empty()) {
    pairer.pair_behaviour(diff_recordings(a.recording, b.recording));
  }
  for (ComparedEvent& event : pairer.events) {
    event.rates = shared.changes(event.a, event.b);
    event.counts = likeness_of_rates(event.rates);
  }
  std::ranges::sort(pairer.events, std::less(), &ComparedEvent::a);
  return std::move(pairer.events);
}

}  // namespace m1pmu

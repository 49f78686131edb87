#include "analysis/profile/charges.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/profile/causes.h"
#include "analysis/profile/skid.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// Without a symbol, nothing says where a function starts.
bool has_symbol(const ProfiledFunction& function) {
  return !function.name.starts_with("0x") || !parse_hex(function.name);
}

bool is_near_entry(const Arrival& arrival, const ProfiledFunction& function) {
  return arrival.address - function.address < kMostSkid * kInstructionBytes && has_symbol(function);
}

const CodePlace& merging_key(const HotPlace& place) { return place; }
auto merging_key(const UncertainArrival& one) {
  return std::tie(one.function, one.address, one.charged_to);
}

void absorb_place(HotPlace& into, const HotPlace& other) {
  into.share += other.share;
  into.samples += other.samples;
}
void absorb_place(UncertainArrival& into, const UncertainArrival& other) {
  absorb_place(static_cast<HotPlace&>(into), other);
  into.before.insert(into.before.end(), other.before.begin(), other.before.end());
}

// Merges the entries for the same place, divides their weights by `total` to make shares, and sorts
// them with the largest first.
template <typename Place>
void merge_and_rank(std::vector<Place>& places, double total) {
  std::sort(places.begin(), places.end(),
            [](const Place& a, const Place& b) { return merging_key(a) < merging_key(b); });
  std::vector<Place> merged;
  for (Place& place : places) {
    if (!merged.empty() && merging_key(merged.back()) == merging_key(place)) {
      absorb_place(merged.back(), place);
    } else {
      merged.push_back(std::move(place));
    }
  }
  for (Place& place : merged) place.share /= total;
  std::stable_sort(merged.begin(), merged.end(),
                   [](const Place& a, const Place& b) { return a.share > b.share; });
  places = std::move(merged);
}

class SampleCharger {
 public:
  SampleCharger(const ProfileEntry& profile, const std::vector<std::size_t>& merged,
                const EventTable& table)
      : profile_(profile), merged_(merged) {
    charges_.events.resize(merged.size());
    charges_.by_function.resize(merged.size() * profile.functions.size());
    charges_.places.resize(merged.empty() ? 0 : std::ranges::max(merged) + 1);
    for (const SampledEvent& event : profile.events) {
      movable_.push_back(event.timing == SampleTiming::Skids && has_known_cause(event, table));
    }
  }

  void add(const Arrival& arrival, std::span<const SampleOrigin> origins) {
    if (arrival.weight == 0) return;
    Charges::OfEvent& event = charges_.events[arrival.event];
    event.total.weight += arrival.weight;
    event.total.samples += arrival.samples;
    if (origins.empty() || !movable_[arrival.event]) {
      add_unmoved(arrival);
      add_crossing(arrival, origins);
      return;
    }
    event.moved = true;
    for (const SampleOrigin& origin : origins) add_origin(arrival, origin);
  }

  Charges finish() {
    std::vector<double> totals(charges_.places.size());
    for (std::size_t i = 0; i < merged_.size(); ++i) {
      Charges::OfEvent& event = charges_.events[i];
      totals[merged_[i]] += event.total.weight;
      event.period = event.total.samples > 0 ? event.total.weight / event.total.samples
                                             : profile_.events[i].period;
    }
    for (std::size_t i = 0; i < totals.size(); ++i) {
      EventPlaces& places = charges_.places[i];
      merge_and_rank(places.hot, totals[i]);
      merge_and_rank(places.uncertain, totals[i]);
      for (UncertainArrival& one : places.uncertain) merge_and_rank(one.before, totals[i]);
    }
    return std::move(charges_);
  }

 private:
  Charge& charge_of(const CodePlace& place, const Arrival& arrival) {
    return charges_.by_function[place.function * merged_.size() + arrival.event];
  }
  EventPlaces& places_of(const Arrival& arrival) { return charges_.places[merged_[arrival.event]]; }

  void charge(const HotPlace& part, const Arrival& arrival) {
    charge_of(part, arrival).weight += part.share;
    charge_of(part, arrival).samples += part.samples;
  }

  void add_unmoved(const Arrival& arrival) {
    const HotPlace all{arrival, static_cast<double>(arrival.weight),
                       static_cast<double>(arrival.samples)};
    Charges::OfEvent& event = charges_.events[arrival.event];
    if (movable_[arrival.event]) event.unmoved += all.share;
    if (movable_[arrival.event] && is_near_entry(arrival, profile_.functions[arrival.function])) {
      event.uncharged += all.share;
      event.unseen += all.share;
      charge_of(arrival, arrival).doubt += all.share;
      places_of(arrival).uncertain.push_back({all});
      return;
    }
    charge(all, arrival);
    if (profile_.events[arrival.event].timing != SampleTiming::Borrowed) {
      places_of(arrival).hot.push_back(all);
    }
  }

  void add_crossing(const Arrival& arrival, std::span<const SampleOrigin> origins) {
    if (profile_.events[arrival.event].timing != SampleTiming::Skids) return;
    double& crossing = charge_of(arrival, arrival).crossing;
    // In code with no symbols each address counts as a function of its own, so every sample there
    // skidded in from another function.
    const ProfiledFunction& function = profile_.functions[arrival.function];
    if (arrival.address == function.address && (origins.empty() || !has_symbol(function))) {
      crossing += arrival.weight;
      return;
    }
    for (const SampleOrigin& origin : origins) {
      if (origin.blame == Blame::RanBefore) crossing += origin.weight;
    }
  }

  void add_origin(const Arrival& arrival, const SampleOrigin& origin) {
    const auto weight = static_cast<double>(origin.weight);
    const HotPlace part{origin, weight, weight / arrival.weight * arrival.samples};
    if (origin.blame == Blame::Instruction) {
      charge(part, arrival);
      places_of(arrival).hot.push_back(part);
      return;
    }
    UncertainArrival uncertain{{arrival, part.share, part.samples}, std::nullopt, {part}};
    // An origin that is the arrival itself means that nothing is known of what ran before it.
    if (origin.blame == Blame::RanBefore && origin.function == arrival.function &&
        origin.address == arrival.address) {
      uncertain.before.clear();
    }
    Charges::OfEvent& event = charges_.events[arrival.event];
    if (origin.blame == Blame::Function) {
      charge(part, arrival);
      uncertain.charged_to = origin.function;
    } else {
      event.uncharged += weight;
      (origin.blame == Blame::Candidate ? charge_of(origin, arrival).doubt : event.unseen) +=
          weight;
    }
    places_of(arrival).uncertain.push_back(std::move(uncertain));
  }

  const ProfileEntry& profile_;
  const std::vector<std::size_t>& merged_;
  std::vector<bool> movable_;
  Charges charges_;
};

}  // namespace

Charges charge_samples(const ProfileEntry& profile, const std::vector<std::size_t>& merged,
                       const EventTable& table) {
  SampleCharger charger(profile, merged, table);
  auto next = profile.origins.begin();
  for (std::size_t i = 0; i < profile.arrivals.size(); ++i) {
    const auto first = next;
    while (next != profile.origins.end() && next->arrival == i) ++next;
    charger.add(profile.arrivals[i], {first, next});
  }
  return charger.finish();
}

}  // namespace m1pmu

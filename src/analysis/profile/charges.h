#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/profile/profile.h"

namespace m1pmu {

// Some samples of one event in one pass.
struct Charge {
  double weight = 0;
  double samples = 0;
  double doubt = 0;  // further weight that may belong here, but is charged to no function
  // The weight of samples that arrived at this function's entry, or just after one of its calls,
  // and were caused in another function.
  double crossing = 0;
};

// The functions to which a profile's samples are charged, after allowing for skid.
struct Charges {
  struct OfEvent {
    Charge total;
    double period = 0;     // the mean; 0 if it is not known
    double uncharged = 0;  // the weight that is charged to no function
    double unseen = 0;     // the part of `uncharged` that has no candidate cause at all
    double unmoved = 0;  // the weight that should have been moved back, but whose code was not read
    bool moved = false;
  };
  std::vector<OfEvent> events;      // indexed like ProfileEntry::events
  std::vector<Charge> by_function;  // for each function, one Charge for each event
  std::vector<EventPlaces> places;  // indexed like ProfileResult::events

  std::span<const Charge> of(std::size_t function) const {
    return std::span(by_function).subspan(function * events.size(), events.size());
  }
};

// For each of ProfileEntry::events, `merged` gives its index in ProfileResult::events, where the
// passes of one event are merged.
Charges charge_samples(const ProfileEntry& profile, const std::vector<std::size_t>& merged,
                       const EventTable& table);

}  // namespace m1pmu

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
  double doubt = 0;  // more weight that may belong here, and is charged to no function
  // The weight that arrived straight from another function, at the entry or after a call.
  double crossing = 0;
};

// Who is charged with each sample of a profile.
struct Charges {
  struct OfEvent {
    Charge total;
    double period = 0;     // the mean; 0 if it is not known
    double uncharged = 0;  // weight, as are the next two
    double unseen = 0;     // the part of that for which there is not even a candidate
    double unmoved = 0;    // it skidded from a known kind of cause, and its code was not read
    bool moved = false;
  };
  std::vector<OfEvent> events;      // by ProfileEntry::events
  std::vector<Charge> by_function;  // a row of events for each function
  std::vector<EventPlaces> places;  // by ProfileResult::events

  std::span<const Charge> of(std::size_t function) const {
    return std::span(by_function).subspan(function * events.size(), events.size());
  }
};

// `merged` gives the place in ProfileResult::events of each of the profile's events.
Charges charge_samples(const ProfileEntry& profile, const std::vector<std::size_t>& merged,
                       const EventTable& table);

}  // namespace m1pmu

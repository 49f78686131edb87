#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/metrics/metrics.h"
#include "recording/recording.h"

namespace m1pmu {

// Every `share` here is a fraction of all of one event's samples, weighted by their periods.

// One event of a profile, over all the passes that had it.
struct ProfileEvent {
  std::string name;
  std::uint64_t samples = 0;
  bool moved = false;    // its samples were moved back along the code, to allow for skid
  double uncharged = 0;  // the share charged to no function, because its origin is uncertain
};

struct FunctionProfile {
  std::uint32_t function = 0;  // in ProfileEntry::functions
  double share = 0;            // of the first event
  // Indexed like ProfileResult::events. A share is unset if too few samples support it.
  std::vector<std::optional<double>> shares;
  std::vector<double> samples;  // indexed alike; moving samples back can give a fraction of one
  MetricReport metrics;         // a metric that too few samples support has no value
};

// A place in the code, with its share of an event.
struct HotPlace : CodePlace {
  double share = 0;
  double samples = 0;
};

// Samples that arrived at one address, and whose cause is not certain.
struct UncertainArrival : HotPlace {
  std::optional<std::uint32_t> charged_to;  // the function, if that much is certain
  std::vector<HotPlace> before;             // what may have run just before, the likeliest first
};

// Where one event happened. Neither list is cut short, and each has the largest share first.
struct EventPlaces {
  std::vector<HotPlace> hot;
  std::vector<UncertainArrival> uncertain;
};

// It may not outlive the recording.
struct ProfileResult {
  const Entry* entry = nullptr;
  std::vector<ProfileEvent> events;        // each name once, in the order of the recording
  std::vector<EventPlaces> places;         // by `events`
  std::vector<FunctionProfile> functions;  // those charged with any sample, the largest share first
  MetricReport whole;                      // of the whole program
  // The entry's warnings, and those about lost samples and throttling.
  std::vector<std::string> warnings;
  std::vector<std::string> assumptions;

  const ProfileEntry& profile() const { return entry->as<ProfileEntry>(); }
};

// Views show at most this many of an event's hot places, and as many of its uncertain arrivals. A
// recording lists the instructions that they name.
inline constexpr std::size_t kHotPlacesShown = 50;

// `metrics` replaces those that the entry asked for, unless it is empty.
ProfileResult summarize_profile(const Entry& entry, const Source& source, const EventTable& table,
                                const std::vector<std::string>& metrics = {});

// Null if the recording does not list that instruction.
const ListedInstruction* find_listed(const ProfileEntry& profile, const CodePlace& place);

}  // namespace m1pmu

#pragma once

// Wording that the text of a profile, its diff and its part of the atlas share.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile/profile.h"

namespace m1pmu {

// An event that gets a column of its own.
struct ShownEvent {
  std::size_t index = 0;  // in ProfileResult::events
  std::string title;      // short enough for a column: "time", "misses"
};

// The first event, and then the others, without those that were sampled only for the four shares
// and the units.
std::vector<ShownEvent> shown_events(const ProfileResult& result, const EventTable& table);
// The recording's description of one of ProfileResult::events, from its first pass.
const SampledEvent& sampled_event(const ProfileResult& result, std::size_t event);
// Whether the event counts nanoseconds.
bool is_time_event(std::string_view name);
// "time (cpu-clock)", or the event's name.
std::string event_phrase(std::string_view name);
// "4012 samples of time (cpu-clock), not of cycles, one every 400 µs. Also sampled: ..."
std::string sampling_sentence(const ProfileResult& result, const std::vector<ShownEvent>& shown);
// A few words on whether an event's samples were moved back for skid. Empty if they do not skid.
std::string_view skid_remark(const ProfileResult& result, std::size_t event);
// "12.0% arrived at 0x1200, the entry of g, and is charged to no function"
std::string arrival_sentence(const ProfileEntry& profile, const UncertainArrival& arrival);

// The whole program's shares, units and ratios. It names no limit, because an average over
// functions with different limits may match none of them.
std::string whole_program_text(const ProfileResult& result);

// The name of the unit whose pipes are full, or nothing.
std::string_view full_unit_name(const MetricReport& report);
// The full unit, or else the share that limits the code. Empty if neither is known.
std::string_view limit_name(const MetricReport& report);

struct ObjectShare {
  std::uint32_t object = 0;
  double share = 0;    // of the first event
  double unnamed = 0;  // the part of that which is in code with no symbol
};
// The largest first.
std::vector<ObjectShare> object_shares(const ProfileResult& result);

// "12.3%"; a share that is not zero never reads as zero.
std::string sampled_share_text(double share);
std::string address_text(std::uint64_t address);
// A path without its folders.
std::string file_name_of(std::string_view path);
// A printable name of at most `most` characters. To shorten it, what is inside brackets is dropped
// first, and then the middle.
std::string shortened(std::string_view name, std::size_t most);

}  // namespace m1pmu

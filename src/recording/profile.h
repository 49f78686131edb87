#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The samples of a whole program. Rows refer to each other by their indexes in the profile's lists.
namespace m1pmu {

// How the address of a sample relates to the instruction that caused the event.
enum class SampleTiming {
  Exact,     // a software event, or one that the PMU tags with its address
  Skids,     // the overflow's interrupt came some instructions later
  Borrowed,  // the count was read when another event overflowed
};
inline constexpr std::array<std::string_view, 3> kSampleTimingNames = {"exact", "skids",
                                                                       "borrowed"};

struct SampledEvent {
  std::string name;          // "cycles", "instructions", an Event::label(), or perf's own name
  std::uint64_t period = 0;  // 0 if perf varied it
  SampleTiming timing = SampleTiming::Exact;
  // Passes take turns on the counters, so a count can be compared only with others of its own pass.
  // Cycles and instructions may therefore be listed once for each pass, under the same name.
  // Software events have no pass, and nor do events for which it is not known when they were
  // counted.
  std::optional<std::uint64_t> pass;

  bool operator==(const SampledEvent&) const = default;
};

// A program, a shared library, or one of perf's "[vdso]" and "[kernel.kallsyms]".
struct ProfiledObject {
  std::string path;
  std::string build_id;  // in hex; empty if it was not recorded

  bool operator==(const ProfiledObject&) const = default;
};

// Where there is no symbol, each address is treated as a function of its own, with a name such as
// "0x11a4".
struct ProfiledFunction {
  std::string name;
  std::uint32_t object = 0;
  std::uint64_t address = 0;  // of its first instruction

  bool operator==(const ProfiledFunction&) const = default;
};

// Addresses are those that objdump shows for the object.
struct CodePlace {
  std::uint32_t function = 0;
  std::uint64_t address = 0;

  auto operator<=>(const CodePlace&) const = default;
};

// The samples of one event that arrived at one address.
struct Arrival : CodePlace {
  std::uint32_t event = 0;
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;  // the sum of their periods, which estimates the event's count

  bool operator==(const Arrival&) const = default;
};

// How surely an instruction caused the samples that were moved back to it.
enum class Blame : std::uint8_t {
  Instruction,  // it caused them
  Function,     // it or another instruction of its function did
  Candidate,    // it may have, and so may code in another function
  RanBefore,    // it ran just before, but the possible causes could not be seen
};

// A part of an arrival's weight, moved back along the code to correct for skid. The parts of an
// arrival add up to its weight. An arrival that has no origins stays where it is.
struct SampleOrigin : CodePlace {
  std::uint32_t arrival = 0;
  Blame blame = Blame::Instruction;
  std::uint64_t weight = 0;

  bool operator==(const SampleOrigin&) const = default;
};

// A node of the call tree of the first event. Node 0 is the root, and has no function. A caller
// comes before its callees.
struct CallNode {
  std::uint32_t caller = 0;
  std::uint32_t function = 0;
  std::uint64_t weight = 0;  // of the samples that arrived in the function itself, on this path

  bool operator==(const CallNode&) const = default;
};

struct ListedInstruction : CodePlace {
  std::string text;
  std::string file;  // empty without debug information
  int line = 0;

  bool operator==(const ListedInstruction&) const = default;
};

// A run of `profile`, or a perf.data. It has no measurements.
struct ProfileEntry {
  static constexpr std::string_view kName = "profile";
  std::vector<std::string> metrics;  // those asked for; empty means all that the events allow
  std::vector<SampledEvent> events;
  std::vector<ProfiledObject> objects;
  std::vector<ProfiledFunction> functions;
  std::vector<Arrival> arrivals;
  std::vector<SampleOrigin> origins;  // sorted by arrival
  std::vector<CallNode> calls;
  // Sorted by function and address. It has the hottest places of each event, and the code around
  // them in the hottest functions.
  std::vector<ListedInstruction> listing;
  std::uint64_t lost_samples = 0;
  std::uint64_t throttles = 0;  // how often the kernel paused an event for sampling too fast
  std::string bad_end;          // for people: "exited with status 3"; empty if the run went well

  bool operator==(const ProfileEntry&) const = default;
};

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "chip/events.h"
#include "recording/profile.h"

namespace m1pmu {

// The A64 code of one of a profile's objects. It is empty if the file could not be read.
struct ObjectInstructions {
  struct Section {
    std::uint64_t address = 0;
    std::span<const std::uint32_t> words;
  };
  struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<Section> sections;  // sorted by address; the PLT is among them
  std::vector<Symbol> functions;  // sorted by address; few or none if the file is stripped
};

// Some samples of an arrival, and the return address that perf's call chain gave them. A chain of
// frame pointers can skip the nearest caller of a function that has no frame yet.
struct ArrivalCaller {
  std::uint32_t arrival = 0;
  CodePlace return_address;
  std::uint64_t weight = 0;
};

struct ProfiledCode {
  std::vector<ObjectInstructions> objects;  // by ProfileEntry::objects
  std::vector<ArrivalCaller> callers;       // sorted by arrival; empty without call chains
  // The function at an address of an object. It adds one to ProfileEntry::functions if need be.
  std::function<std::uint32_t(std::uint32_t object, std::uint64_t address)> function_at;
};

// Whether only certain instructions can cause the event, so that its samples can be moved back.
bool has_known_cause(const SampledEvent& event, const EventTable& table);

// Finds ProfileEntry::origins. A counter's interrupt comes late, so a sample arrives some
// instructions after the one that caused it. For each event with a known cause:
// 1. find_paths() follows the control flow back from each arrival to the possible causes.
// 2. deconvolve() shares the samples among those, several times with different biases.
// 3. An instruction or a function is charged only with the least that any of the fits gives it. The
//    rest is listed as uncertain.
//
// Samples of other events that skid stay where they arrived. They have origins only at a function's
// entry and just after a call, where Blame::RanBefore marks the part that came from another
// function.
std::vector<SampleOrigin> find_origins(const ProfileEntry& profile, const ProfiledCode& code,
                                       const EventTable& table);

}  // namespace m1pmu

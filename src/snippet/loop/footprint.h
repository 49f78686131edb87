#pragma once

#include <map>
#include <set>
#include <tuple>

#include "snippet/loop/roles.h"

namespace m1pmu {

// Until the memory is laid out, each pointer has a provisional address, in an area of its own. Area
// 0 is the memory at x28, and it takes in the stack.
Address provisional_address(std::uint64_t area);
std::uint64_t area_of(Address provisional);

// Offsets from an area's pointer.
struct AreaExtent {
  std::int64_t low = 0;
  std::int64_t high = 0;  // past the last byte
};

// Memory that must hold an input before a run: `count` places, `step` bytes apart.
struct PlantedInput {
  InputId input;
  Address first;  // provisional
  unsigned bytes;
  std::int64_t step = 0;
  std::uint64_t count = 1;
};

// Where a loop's accesses go, from tracing its first turns and continuing their trend.
class Footprint {
 public:
  // However short the run, the values must keep an index from wrapping for this many turns.
  static constexpr std::uint64_t kMostTracedTurns = 256;

  // `values` has each input's value, with provisional addresses for pointers.
  Footprint(const PastedLoop& loop, MemoryFill fill, const std::map<InputId, std::uint64_t>& values,
            std::uint64_t turns);

  // Whether an access goes where no pointer leads, and no memory can be put.
  bool strays() const { return strays_; }
  std::map<std::uint64_t, AreaExtent> extents(std::uint64_t turns) const;
  std::vector<PlantedInput> planted(std::uint64_t turns) const;
  // The branches that mostly go the way that ends the loop.
  std::set<std::size_t> branches_that_leave() const;
  // As trace_setup() returns them.
  const std::vector<Register>& late_registers() const { return late_; }

 private:
  struct Trend {
    std::optional<AreaExtent> early;  // in the first half of the traced turns
    AreaExtent whole;
  };
  struct Loads {
    unsigned bytes;
    std::vector<Address> addresses;
  };

  void trace(const PastedLoop& loop, MemoryFill fill,
             const std::map<InputId, std::uint64_t>& values, bool follows_branches);
  void trace_turn(const PastedLoop& loop, Tracer& tracer, bool follows_branches, bool votes);
  void note_access(std::size_t index, Address address, unsigned bytes, std::uint64_t turn);

  std::uint64_t turns_;  // of the run
  std::uint64_t traced_turns_;
  bool strays_ = false;
  // By area, by instruction, and by whether the loop has settled.
  std::map<std::tuple<std::uint64_t, std::size_t, bool>, Trend> trends_;
  std::map<std::pair<InputId, bool>, Loads> loads_;    // by input and way of tracing
  std::map<std::size_t, std::int64_t> leaving_votes_;  // by branch
  std::vector<Register> late_;
};

}  // namespace m1pmu

#pragma once

#include <map>
#include <set>
#include <tuple>

#include "snippet/loop/roles.h"

namespace m1pmu {

// How much memory each pointer needs is known only after tracing. Until then, each has a
// provisional address in a huge area of its own, so any address shows which pointer it came from.
// Area 0 is the memory at x28, and also holds the stack.
Address provisional_address(std::uint64_t area);
std::uint64_t area_of(Address provisional);

// The range of offsets that the loop accesses from an area's pointer.
struct AreaExtent {
  std::int64_t low = 0;
  std::int64_t high = 0;  // past the last byte
};

// An input that the loop loads from memory, and that the set-up must therefore store: at `count`
// addresses, `step` bytes apart.
struct PlantedInput {
  InputId input;
  Address first;  // a provisional address
  unsigned bytes;
  std::int64_t step = 0;
  std::uint64_t count = 1;
};

// The memory that a loop accesses in a run. It is found by tracing the first turns, and
// extrapolating how each access moves.
class Footprint {
 public:
  // Up to this many turns are traced, even for a shorter run. So the assumed values must keep an
  // index from wrapping for at least as long.
  static constexpr std::uint64_t kMostTracedTurns = 256;

  // `values` has each input's value, with provisional addresses for pointers.
  Footprint(const PastedLoop& loop, MemoryFill fill, const std::map<InputId, std::uint64_t>& values,
            std::uint64_t turns);

  // Whether some access goes to an address that comes from no pointer, and where no memory can be
  // mapped.
  bool strays() const { return strays_; }
  std::map<std::uint64_t, AreaExtent> extents(std::uint64_t turns) const;
  std::vector<PlantedInput> planted(std::uint64_t turns) const;
  // The branches that, with these values, mostly go the way that ends the loop.
  std::set<std::size_t> branches_that_leave() const;
  // The registers that must be set after the snippet's own set-up; see trace_setup().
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
  // Keyed by the area, the instruction's index, and whether the turn is past the first two.
  std::map<std::tuple<std::uint64_t, std::size_t, bool>, Trend> trends_;
  // By input, and by whether the trace followed branches.
  std::map<std::pair<InputId, bool>, Loads> loads_;
  // For each branch, how much more often it left the loop than stayed.
  std::map<std::size_t, std::int64_t> leaving_votes_;
  std::vector<Register> late_;
};

}  // namespace m1pmu

#pragma once

#include "snippet/loop/footprint.h"

namespace m1pmu {

// Chooses the register values and the memory with which one side's loop keeps going for a whole
// run.
class LoopSetup {
 public:
  // The values that the lead-in sets are used if possible. If the loop cannot go on for `turns`
  // with them, as when a count would fall below zero, those instructions are left out.
  LoopSetup(PastedLoop loop, MemoryFill fill, std::uint64_t turns);

  const PastedLoop& loop() const { return loop_; }
  // How many bytes of the memory at x28 the loop accesses through the snippet's own pointers.
  std::uint64_t own_bytes(std::uint64_t turns) const;
  // Puts the pointers' areas one after another from `offset` on, and returns where they end.
  std::uint64_t place_areas(std::uint64_t offset, std::uint64_t turns);

  // Writes the side as plain assembly: the assumed set-up, the snippet's own set-up, the lead-in,
  // and one turn as the body. Call place_areas() first.
  void write(SideSource& side, const Section& shared_setup, std::uint64_t turns) const;
  std::vector<std::string> assumptions() const;

 private:
  bool try_values(MemoryFill fill, std::uint64_t turns);
  std::uint64_t placed(std::uint64_t value) const;
  Section planting(std::uint64_t turns) const;
  Section turn() const;

  PastedLoop loop_;
  std::uint64_t areas_ = 0;
  std::map<InputId, LoopInput> inputs_;
  std::map<InputId, std::uint64_t> values_;
  std::optional<Footprint> footprint_;
  std::map<std::uint64_t, Address> bases_;  // the final address of each area's pointer
  std::uint64_t crossed_bytes_ = 0;
};

}  // namespace m1pmu

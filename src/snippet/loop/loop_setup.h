#pragma once

#include "snippet/loop/footprint.h"

namespace m1pmu {

// The values and the memory that make one side's loop last a run.
class LoopSetup {
 public:
  // If the lead-in states values with which the loop cannot go on for `turns`, such as a count that
  // would fall below zero, it leaves those out.
  LoopSetup(PastedLoop loop, MemoryFill fill, std::uint64_t turns);

  const PastedLoop& loop() const { return loop_; }
  // How much of the memory at x28 the snippet's own pointers cross.
  std::uint64_t own_bytes(std::uint64_t turns) const;
  // Puts the pointers' areas one after another from `offset` on, and returns where they end.
  std::uint64_t place_areas(std::uint64_t offset, std::uint64_t turns);

  // Once the areas are placed: the side as plain assembly, around the snippet's own set-up.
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
  std::map<std::uint64_t, Address> bases_;  // by area
  std::uint64_t crossed_bytes_ = 0;
};

}  // namespace m1pmu

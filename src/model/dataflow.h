#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/cracking.h"

namespace m1pmu {

// Finds the loop-carried dependency chain. It follows values through the turns of a loop on a core
// that has latencies and no other limit. The chain ends in the register whose ready time grows most
// with each turn.
class Dataflow {
 public:
  // What the machine code does not show about one run of an instruction.
  struct Run {
    std::uint32_t instruction = 0;         // any number by which the caller knows it
    std::optional<std::uint64_t> address;  // without one, no load waits for a store
    unsigned extra_latency = 0;            // of a division
    bool predicted = false;                // a load whose result did not wait for its address
  };

  explicit Dataflow(unsigned pointer_lead) : pointer_lead_(pointer_lead) {}

  void add(const Cracked& instruction, const Run& run);
  void end_turn();
  // The turns so far only fill the pipeline, and are left out of cycles_a_turn().
  void start_timing();

  // When the slot's value is ready, counted from the first instruction.
  [[nodiscard]] std::int64_t ready(Slot slot) const { return values_[slot].ready; }
  [[nodiscard]] double cycles_a_turn() const;
  // The instructions on the slowest chain, by Run::instruction.
  [[nodiscard]] std::vector<std::uint32_t> chain() const;

 private:
  struct Value {
    std::int64_t ready = 0;
    std::size_t link = 0;  // of the uop that made it; 0 if none did
  };
  struct Link {
    std::size_t previous = 0;  // that of the instruction that made its last input
    std::uint32_t instruction = 0;
    std::uint32_t turn = 0;
  };
  using Values = std::array<Value, kSlotCount>;
  static constexpr unsigned kGranuleBytes = 8;

  Value last_input(const Uop& uop, const Run& run);
  Value link_from(const Value& input, unsigned latency, const Run& run);
  Value& byte_at(std::uint64_t address);
  [[nodiscard]] std::int64_t growth(Slot slot) const;
  [[nodiscard]] Slot slowest() const;

  unsigned pointer_lead_;
  Values values_{};
  std::unordered_map<std::uint64_t, std::array<Value, kGranuleBytes>> memory_;
  std::vector<Link> links_ = {{}};
  std::size_t instruction_start_ = 1;  // the first link of this instruction
  Slot loaded_ = kNoOutput;

  std::size_t turn_start_ = 1;  // the first link of this turn
  std::uint32_t turns_ = 0;
  std::uint32_t untimed_turns_ = 0;
  // The values written in the latest turn, and in the last turn before start_timing(). Older values
  // are left out, because one that is written only now and then would seem to grow by many turns'
  // worth at once.
  Values latest_{};
  Values untimed_{};
};

}  // namespace m1pmu

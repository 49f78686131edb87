#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/instruction.h"
#include "sim/model/costs.h"
#include "sim/model/tally.h"

namespace m1pmu {

// Where a uop finds or leaves a value: a Register's id, or one of these.
using Slot = std::uint8_t;
inline constexpr Slot kFirstTemporary = Register::kCount;  // of four, between an instruction's uops
inline constexpr Slot kNoInput = kFirstTemporary + 4;      // always ready
inline constexpr Slot kNoOutput = kNoInput + 1;            // never read
inline constexpr std::size_t kSlotCount = kNoOutput + 1;

enum class UopRole : std::uint8_t { Compute, Divide, Load, Store, Prefetch };

struct Uop {
  UopCost cost;
  UopRole role = UopRole::Compute;
  std::uint8_t issues = 1;
  std::array<Slot, 4> inputs = {kNoInput, kNoInput, kNoInput, kNoInput};
  Slot late_input = kNoInput;  // see UopCost::accumulator_lead
  std::array<Slot, 2> outputs = {kNoOutput, kNoOutput};
  // Its part of the instruction's memory access.
  std::uint8_t offset = 0;
  std::uint8_t bytes = 0;
};

// What an instruction holds from when it is mapped until it retires.
enum class Resource : std::uint8_t {
  Rename,
  IntegerRegister,
  FpRegister,
  FlagRegister,
};
inline constexpr std::size_t kResourceCount = static_cast<std::size_t>(Resource::FlagRegister) + 1;

// Pairs of adjacent instructions that issue as one uop.
enum class Fusion : std::uint8_t { None, FlagsThenBranch, AesThenMix, MultiplyThenEor };

// An instruction with all that a core needs to run it quickly. Get one from Core::prepare.
struct Prepared {
  Instruction instruction;

  std::vector<Uop> uops;  // those that issue; none for a nop or an eliminated move
  std::uint8_t retired_uops = 0;
  // An eliminated move makes its destination ready when its source is.
  Slot copy_from = kNoInput;
  Slot copy_to = kNoOutput;

  Fusion starts = Fusion::None;
  Fusion ends = Fusion::None;
  OrderingCost ordering;
  std::uint8_t serial_cycles = 0;
  bool flushes = false;      // everything younger is fetched again
  bool can_fail = false;     // a compare-and-swap or store-exclusive
  bool ends_group = false;   // of the reorder buffer
  bool maps_first = false;   // it can only be the first instruction that is mapped in a cycle
  bool predictable = false;  // a plain load of one integer register

  Amounts<Resource, kResourceCount> resources;
  ActivityAmounts at_map;
  ActivityAmounts at_retire;
};

Prepared prepare(CoreDesign design, const Instruction& instruction);

}  // namespace m1pmu

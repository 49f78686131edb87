#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "chip/unit.h"
#include "isa/instruction.h"
#include "model/costs.h"

namespace m1pmu {

// Where a uop finds or leaves a value: a Register's id, or one of these.
using Slot = std::uint8_t;
// The first of four, for values between uops.
inline constexpr Slot kFirstTemporary = Register::kCount;
inline constexpr Slot kNoInput = kFirstTemporary + 4;  // always ready
inline constexpr Slot kNoOutput = kNoInput + 1;        // never read
inline constexpr std::size_t kSlotCount = kNoOutput + 1;

// On real M1s no instruction of this many uops runs more than once a cycle, even where the pipes
// would allow it (ld1 of four D registers, ld3r), and MAP_STALL stays at zero meanwhile.
inline constexpr unsigned kLongInstructionUops = 4;

enum class UopRole : std::uint8_t { Compute, Divide, Load, Store, Prefetch };

struct Uop {
  UopCost cost;
  Selector selector;  // by which its cost was looked up
  UopRole role = UopRole::Compute;
  std::uint8_t issues = 1;
  std::array<Slot, 4> inputs = {kNoInput, kNoInput, kNoInput, kNoInput};
  Slot late_input = kNoInput;  // see UopCost::accumulator_lead
  std::array<Slot, 2> outputs = {kNoOutput, kNoOutput};
  // Its part of the instruction's memory access.
  std::uint8_t offset = 0;
  std::uint8_t bytes = 0;
};

ExecutionUnit unit_of(const Uop& uop);

// An instruction as one core runs it.
struct Cracked {
  Instruction instruction;

  std::vector<Uop> uops;  // those that issue; none for a nop or an eliminated move
  std::uint8_t retired_uops = 0;
  // How many of the retired uops are mapped to each IssueUnit.
  std::array<std::uint8_t, kIssueUnitCount> mapped_uops{};
  // An eliminated move makes its destination ready when its source is.
  Slot copy_from = kNoInput;
  Slot copy_to = kNoOutput;

  OrderingCost ordering;
  std::uint8_t serial_cycles = 0;  // if not 0, it runs this long with nothing else in flight
  // The instructions that issue as one uop with it, if they come next.
  std::vector<Follower> fuses_with;
};

Cracked crack(const CostTable& costs, const Instruction& instruction);

// Whether the second fuses with the first, if it comes next.
bool issue_as_one(const Cracked& first, const Cracked& second);

// Such a pair as one instruction. It has the inputs of both and the longer of their latencies. It
// takes the pipe of the first, unless the second is a branch or an access.
Cracked fused(const Cracked& first, const Cracked& second);

// Whether it sets a register to a constant, of which the mapper can eliminate only a few in a row.
// A move of zero does not count, because it is renamed to the zero register.
bool makes_constant(const Instruction& instruction);

}  // namespace m1pmu

#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/instruction.h"
#include "sim/model/config.h"

namespace m1pmu {

// Each has a scheduler of its own.
enum class IssueUnit : std::uint8_t { Integer, LoadStore, Simd };
inline constexpr std::size_t kIssueUnitCount = 3;

// The pipes that can run a class of uop. Classes overlap.
enum class Pipes : std::uint8_t {
  Alu,
  Flags,
  Branch,
  Multiply,
  Divide,
  Complex,  // multiply-add, bit-field insert, CRC, pointer authentication
  FromSimd,
  Load,
  Store,
  Simd,
  SimdToInteger,
  SimdComplex,  // divide, estimate, compare, SHA
};
inline constexpr std::size_t kPipeClassCount = static_cast<std::size_t>(Pipes::SimdComplex) + 1;

constexpr IssueUnit unit_of(Pipes pipes) {
  if (pipes < Pipes::Load) {
    return IssueUnit::Integer;
  }
  return pipes < Pipes::Simd ? IssueUnit::LoadStore : IssueUnit::Simd;
}

// A uop takes the lowest free bit, so the pipes that few classes need come first.
PipeMask pipe_mask(CoreDesign design, Pipes pipes);

struct UopCost {
  Pipes pipes = Pipes::Alu;
  std::uint8_t latency = 1;
  std::uint8_t busy = 1;              // cycles for which it holds its pipe
  std::uint8_t accumulator_lead = 0;  // the accumulator is needed this many cycles after the rest
};

// Of an operation's main uop.
UopCost cost_of(CoreDesign design, Operation operation);
// The same, allowing for its operands: element size, a shift, setting the flags.
UopCost cost_of(CoreDesign design, const Instruction& instruction);
UopCost division_cost(CoreDesign design, unsigned quotient_bits);

// Barriers and atomic, exclusive and release accesses issue in order among themselves.
struct OrderingCost {
  std::uint8_t interval = 0;  // cycles until the next may issue; 0 for any other instruction
  std::uint8_t same_address_interval = 0;
};
OrderingCost ordering_cost(CoreDesign design, const Instruction& instruction);

// The cycles taken by an instruction that runs with nothing else in flight, and 0 for the rest.
unsigned serial_cycles(CoreDesign design, const Instruction& instruction);

}  // namespace m1pmu

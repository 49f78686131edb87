// Pipes and latencies by class of instruction, after Dougall Johnson's measurements of M1
// (github.com/dougallj/applecpu). In each pair of figures the performance core comes first.

#include "sim/model/costs.h"

#include <algorithm>
#include <array>

namespace m1pmu {
namespace {

template <typename Value>
struct ByDesign {
  Value performance;
  Value efficiency;

  [[nodiscard]] constexpr Value of(CoreDesign design) const {
    return design == CoreDesign::Performance ? performance : efficiency;
  }
};

struct CostRow {
  Operation operation;
  Pipes pipes;
  ByDesign<std::uint8_t> latency;
  ByDesign<std::uint8_t> busy = {1, 1};
  std::uint8_t accumulator_lead = 0;
};

// clang-format off
// Bits 5:0 are the integer pipes, 9:6 the load and store pipes and 13:10 the SIMD pipes.
constexpr std::array<ByDesign<PipeMask>, kPipeClassCount> kPipeMasks = {{
    {0b0000'0000'111111, 0b0000'0000'000111},  // Alu
    {0b0000'0000'111000, 0b0000'0000'000111},  // Flags
    {0b0000'0000'110000, 0b0000'0000'000110},  // Branch
    {0b0000'0000'000110, 0b0000'0000'000001},  // Multiply
    {0b0000'0000'000010, 0b0000'0000'000010},  // Divide
    {0b0000'0000'000100, 0b0000'0000'000001},  // Complex
    {0b0000'0000'001001, 0b0000'0000'000100},  // FromSimd
    {0b0000'1011'000000, 0b0000'0011'000000},  // Load
    {0b0000'1100'000000, 0b0000'0010'000000},  // Store
    {0b1111'0000'000000, 0b0011'0000'000000},  // Simd
    {0b1100'0000'000000, 0b0011'0000'000000},  // SimdToInteger
    {0b1000'0000'000000, 0b0010'0000'000000},  // SimdComplex
}};

// An integer operation that is not listed takes one cycle on any ALU, and a SIMD operation two on
// any SIMD pipe.
constexpr auto kCostRows = std::to_array<CostRow>({
    // operation                         pipes                 latency  busy    lead
    {Operation::AddCarry,                Pipes::Flags,         {1, 1}},
    {Operation::Select,                  Pipes::Flags,         {1, 1}},
    {Operation::ReadFlags,               Pipes::Branch,        {1, 1}},
    {Operation::WriteFlags,              Pipes::Branch,        {1, 1}},
    {Operation::Address,                 Pipes::Branch,        {1, 1}},
    {Operation::Branch,                  Pipes::Branch,        {1, 1}},
    {Operation::BitfieldInsert,          Pipes::Complex,       {1, 1}},
    {Operation::Extract,                 Pipes::Complex,       {1, 1}},
    {Operation::ReadSystem,              Pipes::Complex,       {1, 1}},
    {Operation::Multiply,                Pipes::Multiply,      {3, 3}},
    {Operation::MultiplyAdd,             Pipes::Complex,       {3, 3},  {1, 1}, 2},
    {Operation::Divide,                  Pipes::Divide,        {7, 7},  {2, 7}},
    {Operation::Crc,                     Pipes::Complex,       {3, 3}},
    {Operation::PointerSign,             Pipes::Complex,       {7, 6},  {1, 2}},
    {Operation::PointerAuthenticate,     Pipes::Complex,       {7, 6},  {1, 2}},
    {Operation::PointerStrip,            Pipes::Complex,       {7, 6},  {1, 2}},

    {Operation::VectorAbsolute,          Pipes::Simd,          {3, 3}},
    {Operation::VectorAccumulate,        Pipes::Simd,          {3, 3}},
    {Operation::VectorSaturate,          Pipes::Simd,          {3, 3}},
    {Operation::VectorShiftRound,        Pipes::Simd,          {3, 3}},
    {Operation::VectorNarrowCompute,     Pipes::Simd,          {3, 3}},
    {Operation::VectorReduce,            Pipes::Simd,          {3, 3}},
    {Operation::VectorMultiply,          Pipes::Simd,          {3, 3}},
    {Operation::VectorMultiplyAdd,       Pipes::Simd,          {3, 3}},
    {Operation::PolynomialMultiply,      Pipes::Simd,          {3, 3}},
    {Operation::Aes,                     Pipes::Simd,          {3, 3}},
    {Operation::ShaSchedule,             Pipes::SimdComplex,   {2, 2}},
    {Operation::ShaScheduleFinish,       Pipes::SimdComplex,   {3, 3}},
    {Operation::Sha1Hash,                Pipes::SimdComplex,   {5, 5},  {4, 4}, 1},
    {Operation::Sha256Hash,              Pipes::SimdComplex,   {5, 5},  {2, 2}, 1},
    {Operation::Sha512Hash,              Pipes::SimdComplex,   {3, 3},  {2, 2}, 1},

    {Operation::FloatAdd,                Pipes::Simd,          {3, 3}},
    {Operation::FloatReduce,             Pipes::Simd,          {3, 3}},
    {Operation::FloatRound,              Pipes::Simd,          {3, 3}},
    {Operation::FloatConvert,            Pipes::Simd,          {3, 3}},
    {Operation::FloatMultiply,           Pipes::Simd,          {4, 4}},
    {Operation::FloatMultiplyAdd,        Pipes::Simd,          {4, 4}},
    {Operation::FloatEstimate,           Pipes::SimdComplex,   {3, 3}},
    {Operation::FloatDivide,             Pipes::SimdComplex,   {7, 7}},           // of halves
    {Operation::FloatSquareRoot,         Pipes::SimdComplex,   {8, 8},  {2, 2}},  // of halves
    {Operation::FloatCompare,            Pipes::SimdComplex,   {2, 2}},
    {Operation::FloatConditionalCompare, Pipes::SimdComplex,   {2, 2}},
    {Operation::FloatSelect,             Pipes::SimdToInteger, {2, 2}},

    // Only a round trip between the register files can be measured; the split is a guess.
    {Operation::MoveToVector,            Pipes::Load,          {5, 4}},
    {Operation::MoveToInteger,           Pipes::FromSimd,      {3, 1}},  // after a SIMD uop
    {Operation::Prefetch,                Pipes::Load,          {1, 1},  {5, 4}},
});

enum class Order : std::uint8_t { Relaxed, Acquire, Release, Both };

// By Order.
using OrderingRow = std::array<ByDesign<OrderingCost>, 4>;
constexpr OrderingRow kCompareAndSwapCosts =
    {{{{3, 3}, {7, 10}},    {{3, 19}, {7, 22}},   {{7, 21}, {9, 24}},   {{7, 21}, {9, 24}}}};
constexpr OrderingRow kCompareAndSwapPairCosts =
    {{{{14, 17}, {17, 17}}, {{14, 17}, {17, 17}}, {{18, 18}, {19, 30}}, {{18, 18}, {19, 30}}}};
constexpr OrderingRow kSwapCosts =
    {{{{3, 3}, {3, 10}},    {{3, 13}, {6, 22}},   {{7, 18}, {6, 10}},   {{7, 18}, {6, 24}}}};
constexpr OrderingRow kAtomicUpdateCosts =
    {{{{3, 10}, {3, 13}},   {{3, 19}, {6, 22}},   {{7, 22}, {6, 11}},   {{7, 22}, {6, 24}}}};
// clang-format on

constexpr ByDesign<OrderingCost> kMemoryBarrierCost = {{3, 3}, {4, 4}};
constexpr ByDesign<OrderingCost> kClearExclusiveCost = {{5, 5}, {5, 5}};
constexpr ByDesign<OrderingCost> kStoreExclusiveCost = {{7, 7}, {3, 3}};
constexpr ByDesign<OrderingCost> kStoreReleaseCost = {{1, 1}, {6, 6}};

// Cycles beyond those of half precision, for single and for double.
unsigned precision_cycles(const Instruction& instruction) {
  const bool root = instruction.operation == Operation::FloatSquareRoot;
  if (instruction.element_bits == 64) {
    return root ? 5 : 3;
  }
  return instruction.element_bits == 32 ? (root ? 2 : 1) : 0;
}

Order order_of(const MemoryAccess& access) {
  if (access.release) {
    return access.acquire ? Order::Both : Order::Release;
  }
  return access.acquire ? Order::Acquire : Order::Relaxed;
}

OrderingCost access_ordering_cost(CoreDesign design, Operation operation,
                                  const MemoryAccess& access) {
  const auto order = static_cast<std::size_t>(order_of(access));
  switch (operation) {
    case Operation::CompareAndSwap:
      return (access.layout == Layout::Pair ? kCompareAndSwapPairCosts : kCompareAndSwapCosts)
          .at(order)
          .of(design);
    case Operation::Swap:
      return kSwapCosts.at(order).of(design);
    case Operation::AtomicUpdate:
      return kAtomicUpdateCosts.at(order).of(design);
    case Operation::Store:
      if (access.exclusive) {
        return kStoreExclusiveCost.of(design);
      }
      return access.release ? kStoreReleaseCost.of(design) : OrderingCost{};
    default:
      return {};
  }
}

}  // namespace

PipeMask pipe_mask(CoreDesign design, Pipes pipes) {
  return kPipeMasks.at(static_cast<std::size_t>(pipes)).of(design);
}

UopCost cost_of(CoreDesign design, Operation operation) {
  for (const CostRow& row : kCostRows) {
    if (row.operation == operation) {
      return {row.pipes, row.latency.of(design), row.busy.of(design), row.accumulator_lead};
    }
  }
  return kind_of(operation) == Kind::Simd ? UopCost{Pipes::Simd, 2} : UopCost{Pipes::Alu, 1};
}

UopCost cost_of(CoreDesign design, const Instruction& instruction) {
  const Operation operation = instruction.operation;
  UopCost cost = cost_of(design, operation);
  if (cost.pipes == Pipes::Alu && instruction.writes.contains(Register::flags())) {
    cost.pipes = Pipes::Flags;
  }
  if (instruction.modifier != Modifier::None) {
    // It goes down its pipe twice.
    cost.latency = 2;
    cost.busy = 2;
  }
  const bool iterates =
      operation == Operation::FloatDivide || operation == Operation::FloatSquareRoot;
  if (iterates) {
    cost.latency += precision_cycles(instruction);
  }
  if ((iterates || operation == Operation::FloatEstimate) && design == CoreDesign::Efficiency &&
      instruction.register_bits == 128) {
    // The unit is 64 bits wide.
    cost.latency += cost.busy;
    cost.busy *= 2;
  }
  return cost;
}

UopCost division_cost(CoreDesign design, unsigned quotient_bits) {
  constexpr ByDesign<unsigned> kFreeBits = {0, 7};
  constexpr ByDesign<unsigned> kBitsPerCycle = {32, 4};
  const unsigned bits = std::min(quotient_bits, 64U);
  const unsigned slow_bits = bits - std::min(bits, kFreeBits.of(design));
  UopCost cost = cost_of(design, Operation::Divide);
  cost.latency += (slow_bits + kBitsPerCycle.of(design) - 1) / kBitsPerCycle.of(design);
  if (design == CoreDesign::Efficiency) {
    cost.busy = cost.latency;
  }
  return cost;
}

OrderingCost ordering_cost(CoreDesign design, const Instruction& instruction) {
  if (instruction.memory) {
    return access_ordering_cost(design, instruction.operation, *instruction.memory);
  }
  if (instruction.operation == Operation::MemoryBarrier) {
    return kMemoryBarrierCost.of(design);
  }
  return instruction.operation == Operation::ClearExclusive ? kClearExclusiveCost.of(design)
                                                            : OrderingCost{};
}

unsigned serial_cycles(CoreDesign design, const Instruction& instruction) {
  switch (instruction.operation) {
    case Operation::InstructionBarrier:
    case Operation::Exception:
      return ByDesign<unsigned>{28, 25}.of(design);
    case Operation::SpeculationBarrier:
      return ByDesign<unsigned>{27, 22}.of(design);
    case Operation::SyncBarrier:
      return ByDesign<unsigned>{17, 16}.of(design);
    case Operation::WriteSystem:
      return ByDesign<unsigned>{12, 10}.of(design);
    default:
      return 0;
  }
}

}  // namespace m1pmu

// The encodings and bit fields of Apple's PMU registers. Sources: Linux's apple_m1_pmu.h, XNU's
// kpc.c and monotonic_arm64.c, and Asahi Linux's notes on system registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "chip/chip.h"
#include "chip/counters.h"
#include "m1pmu/system_registers.h"
#include "pmu/registers.h"

namespace m1pmu {

inline constexpr CounterMask kAllCounters{0x3ff};
inline constexpr std::size_t kPmuRegisterCount = static_cast<std::size_t>(PmuRegister::Pmesr1) + 1;

constexpr CounterMask all_counters_but(CounterMask counters) {
  return {static_cast<std::uint16_t>(kAllCounters.bits & ~counters.bits)};
}

// The counters that may be read, written and started. XNU has a later layout in which PMC8 and PMC9
// have other encodings, so those two are left alone on an unknown part.
inline CounterMask reachable_counters(const Chip& chip) {
  return chip == unknown_chip() ? CounterMask{0x0ff} : kAllCounters;
}

constexpr std::uint64_t low_bits(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// PMCR0 and PMCR1 keep the bits of counters 8 and 9 in their upper halves.
constexpr std::uint64_t counter_field(CounterMask counters, int shift) {
  const std::uint64_t bits = counters.bits;
  return ((bits & 0xff) | (bits >> 8) << 32) << shift;
}

namespace pmcr0 {

constexpr std::uint64_t enable(CounterMask counters) { return counter_field(counters, 0); }
constexpr std::uint64_t pmi(CounterMask counters) { return counter_field(counters, 12); }
inline constexpr std::uint64_t kInterruptMode = 0x7 << 8;
inline constexpr std::uint64_t kFiqMode = 0x4 << 8;
inline constexpr std::uint64_t kStopOnPmi = 1 << 20;
inline constexpr std::uint64_t kUserAccess = 1 << 30;

// Every value that is written keeps kUserAccess, or EL0 would lock itself out. None sets an
// interrupt mode.
inline constexpr std::uint64_t kStopped = kUserAccess;
constexpr std::uint64_t running(CounterMask counters) { return kUserAccess | enable(counters); }
inline constexpr std::uint64_t kRunning = running(kAllCounters);
// The freeze uses PMC0, since that is the one counter whose overflow perf would acknowledge if it
// enabled interrupts during the run.
inline constexpr std::uint64_t kRunningUntilOverflow =
    kRunning | kStopOnPmi | pmi(CounterMask::of(kCycleCounter));
static_assert(kStopped == detail::kPmcr0Stopped);

}  // namespace pmcr0

namespace pmcr1 {

constexpr std::uint64_t user(CounterMask counters) { return counter_field(counters, 8); }
constexpr std::uint64_t kernel(CounterMask counters) { return counter_field(counters, 16); }
inline constexpr std::uint64_t kUserOnly = user(kAllCounters);

}  // namespace pmcr1

constexpr PmuRegister counter_register(Counter counter) {
  return static_cast<PmuRegister>(counter);
}

// Where a programmable counter's event id goes.
struct SelectorField {
  PmuRegister which;
  int shift;
  std::uint64_t most;

  constexpr EventId in(std::uint64_t value) const {
    return {static_cast<std::uint16_t>(value >> shift & most)};
  }
};

constexpr SelectorField selector_field(const Chip& chip, Counter counter) {
  constexpr int kPerRegister = 4;
  const int index = counter - kFirstProgrammable;
  return {index < kPerRegister ? PmuRegister::Pmesr0 : PmuRegister::Pmesr1,
          index % kPerRegister * chip.selector_bits, low_bits(chip.selector_bits)};
}

// The variable parts of S3_<op1>_C15_C<CRm>_0.
struct RegisterEncoding {
  unsigned op1;
  unsigned crm;
};

constexpr RegisterEncoding encoding_of(PmuRegister which) {
  switch (which) {
    case PmuRegister::Pmcr0:
      return {detail::kControlOp1, detail::kPmcr0Crm};
    case PmuRegister::Pmcr1:
      return {detail::kControlOp1, 1};
    case PmuRegister::Pmesr0:
      return {detail::kControlOp1, 5};
    case PmuRegister::Pmesr1:
      return {detail::kControlOp1, 6};
    default:
      return {detail::kCounterOp1, detail::counter_crm(static_cast<Counter>(which))};
  }
}

// An MRS or MSR of one of the PMU's registers.
struct RegisterAccess {
  PmuRegister which;
  bool is_read;
  int general_register;  // 31 is xzr
};

constexpr std::optional<RegisterAccess> decode_register_access(std::uint32_t instruction) {
  // The mask checks for an MRS or MSR with op0 = 3, CRn = 15 and op2 = 0.
  if ((instruction & 0xffd8f0e0) != 0xd518f000) return std::nullopt;
  for (std::size_t i = 0; i < kPmuRegisterCount; ++i) {
    const auto which = static_cast<PmuRegister>(i);
    const RegisterEncoding encoding = encoding_of(which);
    if (encoding.op1 == (instruction >> 16 & 0x7) && encoding.crm == (instruction >> 8 & 0xf)) {
      return RegisterAccess{which, (instruction >> 21 & 1) != 0,
                            static_cast<int>(instruction & 31)};
    }
  }
  return std::nullopt;
}

}  // namespace m1pmu

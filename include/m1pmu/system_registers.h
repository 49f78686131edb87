// The MRS and MSR instructions behind m1pmu/meter.h. Not an interface of its own: each is an
// illegal instruction unless the thread holds a lease. Off arm64, where no lease can be had, they
// abort.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace m1pmu::detail {

// Apple's PMU registers are S3_<op1>_C15_C<CRm>_0.
inline constexpr unsigned kControlOp1 = 1;
inline constexpr unsigned kCounterOp1 = 2;
inline constexpr unsigned kPmcr0Crm = 0;

// PMC8 and PMC9 are at CRm 9 and 10, since CRm 8 is skipped.
constexpr unsigned counter_crm(int counter) {
  return static_cast<unsigned>(counter < 8 ? counter : counter + 1);
}

template <unsigned Op1, unsigned Crm>
[[gnu::always_inline]] inline std::uint64_t read_register() {
#ifdef __aarch64__
  std::uint64_t value;
  __asm__ volatile("mrs %0, S3_%c1_C15_C%c2_0" : "=r"(value) : "i"(Op1), "i"(Crm) : "memory");
  return value;
#else
  std::abort();
#endif
}

template <unsigned Op1, unsigned Crm>
[[gnu::always_inline]] inline void write_register([[maybe_unused]] std::uint64_t value) {
#ifdef __aarch64__
  __asm__ volatile("msr S3_%c1_C15_C%c2_0, %0\n\tisb"
                   :
                   : "r"(value), "i"(Op1), "i"(Crm)
                   : "memory");
#else
  std::abort();
#endif
}

// Open to EL0 with no interrupts, and every counter stopped.
inline constexpr std::uint64_t kPmcr0Stopped = 0x0'4000'0000;

[[gnu::always_inline]] inline void write_pmcr0(std::uint64_t value) {
  write_register<kControlOp1, kPmcr0Crm>(value);
}

// Keeps a later read from being taken before the instructions ahead of it are done.
[[gnu::always_inline]] inline void synchronize() {
#ifdef __aarch64__
  __asm__ volatile("isb" : : : "memory");
#endif
}

// The register is encoded in the MRS instruction, so each counter needs an instruction of its own.
template <int First = 0>
[[gnu::always_inline]] inline std::uint64_t read_counter(int counter) {
  if constexpr (First < 9) {
    if (counter != First) return read_counter<First + 1>(counter);
  }
  return read_register<kCounterOp1, counter_crm(First)>();
}

}  // namespace m1pmu::detail

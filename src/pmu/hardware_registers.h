#pragma once

#include <cstdint>

#include "pmu/registers.h"

namespace m1pmu {

// MRS and MSR at EL0, for the holder of a Lease. Each write is followed by an isb.
class HardwareRegisters final : public Registers {
 public:
  std::uint64_t read(PmuRegister which) override;
  void write(PmuRegister which, std::uint64_t value) override;
};

// While one of these exists, a refused MRS of a PMU register reads zero and a refused MSR does
// nothing. Without it, either would end the process with SIGILL. Every other SIGILL goes to the
// handler that was there before.
class RefusedAccessGuard {
 public:
  RefusedAccessGuard();
  RefusedAccessGuard(const RefusedAccessGuard&) = delete;
  RefusedAccessGuard& operator=(const RefusedAccessGuard&) = delete;
  ~RefusedAccessGuard();

 private:
  bool was_blocked_ = false;
};

// spin() runs a loop of kSpinInstructions instructions per turn, for tests with a known answer.
// `turns` must be at least 1.
inline constexpr std::uint64_t kSpinInstructions = 2;
void spin(std::uint64_t turns);

}  // namespace m1pmu

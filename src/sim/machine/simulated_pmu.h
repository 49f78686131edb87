#pragma once

#include "pmu/mock_registers.h"
#include "sim/machine/noise.h"
#include "sim/machine/wiring.h"
#include "sim/model/core.h"

namespace m1pmu {

// The mock registers, counting what a core did.
class SimulatedPmu {
 public:
  // `wiring` must outlive it.
  SimulatedPmu(const Chip& chip, const Wiring& wiring, const Noise& noise);

  Registers& registers() { return registers_; }
  Noise& noise() { return noise_; }

  // An MRS or MSR by code that `core` runs. All that came before it is counted first.
  std::uint64_t read(PmuRegister which, Core& core);
  void write(PmuRegister which, std::uint64_t value, Core& core);

 private:
  void catch_up(Core& core);
  void arm_freeze(Core& core) const;

  const Wiring& wiring_;
  Noise noise_;
  MockRegisters registers_;
};

}  // namespace m1pmu

#pragma once

#include <cstdint>

namespace m1pmu {

enum class PmuRegister {
  Pmc0,
  Pmc1,
  Pmc2,
  Pmc3,
  Pmc4,
  Pmc5,
  Pmc6,
  Pmc7,
  Pmc8,
  Pmc9,
  Pmcr0,
  Pmcr1,
  Pmesr0,
  Pmesr1,
};

// The PMU registers of the core that the caller runs on.
class Registers {
 public:
  virtual ~Registers() = default;
  virtual std::uint64_t read(PmuRegister which) = 0;
  virtual void write(PmuRegister which, std::uint64_t value) = 0;
};

}  // namespace m1pmu

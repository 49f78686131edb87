#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "pmu/mock_registers.h"
#include "sim/machine/noise.h"
#include "sim/machine/wiring.h"
#include "sim/model/core.h"

namespace m1pmu {

// An MRS or MSR of the PMU, with what the core did since the one before.
struct PmuAccess {
  ActivityCounts before;
  PmuRegister which;
  std::optional<std::uint64_t> written;

  bool operator==(const PmuAccess&) const = default;
};
using PmuTape = std::vector<PmuAccess>;

// The mock registers, counting what a core did.
class SimulatedPmu {
 public:
  // `wiring` must outlive it.
  SimulatedPmu(const Chip& chip, const Wiring& wiring, const Noise& noise);

  Registers& registers() { return registers_; }
  bool is_counting() const { return registers_.running(); }
  Noise& noise() { return noise_; }

  // An MRS or MSR by code that `core` runs. All that came before it is counted first.
  std::uint64_t read(PmuRegister which, Core& core);
  void write(PmuRegister which, std::uint64_t value, Core& core);

  // The accesses since the last call. Returns nothing if the code did more than the harness does,
  // such as read a counter, since it could then run differently with other events or noise.
  std::optional<PmuTape> take_tape() { return std::exchange(tape_, PmuTape{}); }
  // Counts a run again, with no core.
  void play(const PmuTape& tape);

 private:
  void record(const PmuAccess& access);
  void apply(const PmuAccess& access);
  void count(ActivityCounts counts);
  void arm_freeze(Core& core) const;

  const Wiring& wiring_;
  Noise noise_;
  MockRegisters registers_;
  std::optional<PmuTape> tape_ = PmuTape{};
};

}  // namespace m1pmu

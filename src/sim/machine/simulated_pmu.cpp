#include "sim/machine/simulated_pmu.h"

#include <algorithm>

namespace m1pmu {

SimulatedPmu::SimulatedPmu(const Chip& chip, const Wiring& wiring, const Noise& noise)
    : wiring_(wiring), noise_(noise), registers_(chip, [&wiring](EventId id) {
        const Wire* wire = wiring.find(id);
        return wire != nullptr ? wire->counters : CounterMask{};
      }) {}

std::uint64_t SimulatedPmu::read(PmuRegister which, Core& core) {
  record({core.drain(), which});
  arm_freeze(core);
  return registers_.read(which);
}

void SimulatedPmu::write(PmuRegister which, std::uint64_t value, Core& core) {
  record({core.drain(), which, value});
  arm_freeze(core);
}

void SimulatedPmu::play(const PmuTape& tape) {
  for (const PmuAccess& access : tape) apply(access);
}

void SimulatedPmu::record(const PmuAccess& access) {
  apply(access);
  // A harness makes three accesses at most, all to PMCR0.
  constexpr std::size_t kLongestTape = 3;
  if (!tape_) return;
  tape_->push_back(access);
  if (access.which != PmuRegister::Pmcr0 || tape_->size() > kLongestTape) tape_.reset();
}

void SimulatedPmu::apply(const PmuAccess& access) {
  if (registers_.running()) count(access.before);
  if (access.written) registers_.write(access.which, *access.written);
}

void SimulatedPmu::count(ActivityCounts counts) {
  const std::uint64_t exact_cycles = counts[Activity::Cycle];
  noise_.add_to(counts);

  Selection counted{};
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const EventId id = registers_.selected(counter);
    const Wire* wire = wiring_.find(id);
    // The mock adds an event to every counter that selects it, so count each id only once.
    if (wire == nullptr || std::find(counted.begin(), counted.end(), id) != counted.end()) continue;
    counted[counter] = id;
    registers_.count(id, wire->count(counts));
  }
  registers_.count_instructions(counts[Activity::RetiredInstruction]);
  // In a timeline the core has already stopped counting at the overflow, so cycles get no noise.
  registers_.count_cycles(registers_.cycles_until_freeze() ? exact_cycles
                                                           : counts[Activity::Cycle]);
}

void SimulatedPmu::arm_freeze(Core& core) const {
  const auto cycles = registers_.cycles_until_freeze();
  if (cycles && *cycles > 0) core.freeze_after(*cycles);
}

}  // namespace m1pmu

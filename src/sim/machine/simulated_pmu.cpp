#include "sim/machine/simulated_pmu.h"

#include <algorithm>

namespace m1pmu {

SimulatedPmu::SimulatedPmu(const Chip& chip, const Wiring& wiring, const Noise& noise)
    : wiring_(wiring), noise_(noise), registers_(chip, [&wiring](EventId id) {
        const Wire* wire = wiring.find(id);
        return wire != nullptr ? wire->counters : CounterMask{};
      }) {}

std::uint64_t SimulatedPmu::read(PmuRegister which, Core& core) {
  catch_up(core);
  arm_freeze(core);
  return registers_.read(which);
}

void SimulatedPmu::write(PmuRegister which, std::uint64_t value, Core& core) {
  catch_up(core);
  registers_.write(which, value);
  arm_freeze(core);
}

void SimulatedPmu::catch_up(Core& core) {
  ActivityCounts counts = core.drain();
  if (!registers_.running()) return;
  const std::uint64_t exact_cycles = counts[Activity::Cycle];
  noise_.add_to(counts);

  Selection counted{};
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const EventId id = registers_.selected(counter);
    const Wire* wire = wiring_.find(id);
    // The mock adds an event to every counter that selects it.
    if (wire == nullptr || std::find(counted.begin(), counted.end(), id) != counted.end()) continue;
    counted[counter] = id;
    registers_.count(id, wire->count(counts));
  }
  registers_.count_instructions(counts[Activity::RetiredInstruction]);
  // The core stopped counting at the overflow, so noise must not move that.
  registers_.count_cycles(registers_.cycles_until_freeze() ? exact_cycles
                                                           : counts[Activity::Cycle]);
}

void SimulatedPmu::arm_freeze(Core& core) const {
  const auto cycles = registers_.cycles_until_freeze();
  if (cycles && *cycles > 0) core.freeze_after(*cycles);
}

}  // namespace m1pmu

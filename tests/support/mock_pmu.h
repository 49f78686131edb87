#pragma once

#include <cstdint>

#include "chip/events.h"
#include "pmu/mock_registers.h"
#include "pmu/survey.h"

namespace m1pmu {

// The mock of a chip with its published masks, and a loop that runs on it at a turn a cycle.
struct MockPmu {
  explicit MockPmu(const Chip& chip)
      : table(chip),
        registers(chip, [this](EventId id) { return table.at(id).counters & alive; }) {}

  void run(std::uint64_t turns) {
    registers.count(table.instructions().id, turns * kSpinInstructions);
    registers.count(table.cycles().id, turns);
    registers.count_instructions(turns * kSpinInstructions);
    registers.count_cycles(turns);
  }

  EventTable table;
  CounterMask alive = kProgrammableCounters;
  MockRegisters registers;
  Spin spin = [this](std::uint64_t turns) { run(turns); };
};

}  // namespace m1pmu

#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/instruction_table.h"
#include "experiment/table/table.h"
#include "sim/machine/sim.h"

namespace m1pmu {

// `table` on a core of the test's own. It has no event names, so only timings can be used.
class SimulatedTableRun {
 public:
  SimulatedTableRun(const BackendOptions& options, const CoreConfig& core,
                    const std::vector<std::string>& forms, const TableOptions& table_options = {}) {
    const std::unique_ptr<Backend> backend = open_sim_backend(options, core);
    const EventTable events(unknown_chip());
    const RunContext context{*backend, events};
    Console console(true);
    Batch batch(context, {}, console);
    run_table(context, forms, table_options, batch);
    recording_ = batch.recording();
    table = analyze_instructions(recording_, events);
  }

  InstructionTable table;

 private:
  Recording recording_;
};

}  // namespace m1pmu

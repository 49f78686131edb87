#pragma once

#include <string>
#include <vector>

#include "experiment/runner/batch.h"

namespace m1pmu {

struct TableOptions {
  // Further ids to count for each form, eight to a run. Their counters are learnt from the entries
  // that the batch already has.
  IdSet ids;
  bool pipes = true;
};

// Adds an entry for each instruction, with a measurement for each of its tests, as an imported page
// of applecpu has. A test that cannot be written, or that fails, becomes a measurement with a
// failure.
void run_table(const RunContext& context, const std::vector<std::string>& instructions,
               const TableOptions& options, Batch& batch);

}  // namespace m1pmu

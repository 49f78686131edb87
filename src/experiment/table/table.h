#pragma once

#include <string>
#include <vector>

#include "experiment/runner/batch.h"

namespace m1pmu {

struct TableOptions {
  // Also counted over each form, eight to a run. Their counters are learnt from the entries that
  // the batch already has.
  IdSet ids;
  bool pipes = true;
};

// Adds an entry for each instruction, shaped like an imported page of applecpu: a measurement for
// each test. A test that cannot be written or that fails is a measurement with a failure.
void run_table(const RunContext& context, const std::vector<std::string>& instructions,
               const TableOptions& options, Batch& batch);

}  // namespace m1pmu

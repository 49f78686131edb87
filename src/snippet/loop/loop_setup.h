#pragma once

#include <optional>
#include <vector>

#include "snippet/harness/workload.h"

namespace m1pmu {

// A compiled loop may use all of x0 to x30, which leaves none to count its turns. Its run is then
// one pass over many copies, and this returns a register that the window may overwrite before them.
std::optional<int> run_without_counter(const Snippet& snippet, const AssembledSnippet& code,
                                       Workload& workload);

// The sides of a snippet with a pasted loop, with set-up code that gives the loop's inputs their
// values. `workload` must have its counts. It gets memory that lasts the run, and says what was
// assumed. Its run is shortened if the loop would cross too much memory. Throws Limit.
std::vector<ObjectCode> set_up_pasted_loops(const Snippet& snippet, const AssembledSnippet& code,
                                            Workload& workload);

}  // namespace m1pmu

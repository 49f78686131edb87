// What the worker gives up before it runs a snippet. Each throws Refused if it cannot.
#pragma once

namespace m1pmu {

void close_descriptors_except(int kept);

// Root becomes the user who ran sudo, or else nobody. All capabilities go.
void drop_privileges();

// From here on a system call raises SIGSYS, other than the few that the worker's loop needs, and
// from a workload's addresses only those of perf_window().
void restrict_system_calls();

}  // namespace m1pmu

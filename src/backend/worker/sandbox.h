// What the worker gives up before it runs a snippet. Each function throws Refused if it fails. This
// limits the damage of a mistake, but does not make a stranger's snippet safe: code that holds a
// lease can still hang the core.
#pragma once

namespace m1pmu {

void close_descriptors_except(int kept);

// If the process is root, it becomes the user who ran sudo, or else `nobody`. It drops all
// capabilities.
void drop_privileges();

// Installs a seccomp filter, after which a system call raises SIGSYS. The exceptions are the few
// calls that the worker's own loop needs and, from a workload's addresses, only the ioctls of
// perf_window().
void restrict_system_calls();

}  // namespace m1pmu

#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>

#include "backend/worker/worker.h"

namespace m1pmu {

// This signal makes the worker report its program counter and exit.
inline constexpr int kWorkerStopSignal = SIGUSR1;

// The worker's side of the fork.
[[noreturn]] void serve_as_worker(int channel, pid_t parent, const Workload& workload,
                                  std::uint64_t seed, int cpu, const Worker::Setup& setup);

}  // namespace m1pmu

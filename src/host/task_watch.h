#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>

#include "base/limits.h"
#include "base/random.h"

namespace m1pmu {

// What sampling saw of a program's tasks. Linux keeps no total of how long a tree of processes
// slept, and without one a sleep looks like a wait for a busy CPU.
struct TaskTimes {
  Seconds asleep{};    // none of them could run
  Seconds awake{};     // any was running, or waiting for a CPU
  Seconds runnable{};  // the same, times the number of CPUs that they could have used
};

// Samples the states of a process's descendants and their threads, from its construction on.
class TaskWatch {
 public:
  TaskWatch(pid_t root, std::size_t cpus) : root_(root), cpus_(cpus) {}

  // How long to wait before the next sample.
  Seconds pause();
  // It stands for all the time since the one before.
  void sample();
  const TaskTimes& times() const { return times_; }

 private:
  using Clock = std::chrono::steady_clock;

  pid_t root_;
  std::size_t cpus_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_ = start_;
  Random random_{static_cast<std::uint64_t>(start_.time_since_epoch().count())};
  Seconds cost_{};  // of the last sample
  TaskTimes times_;
};

// The CPU time of the calling thread.
Seconds thread_cpu_time();

}  // namespace m1pmu

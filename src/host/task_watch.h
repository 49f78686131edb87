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

// Samples the states of a process's descendants and their threads.
class TaskWatch {
 public:
  // Starts on a run, which may use this many CPUs.
  void begin(pid_t root, std::size_t cpus);
  // How long to wait before the next sample.
  Seconds pause() const { return pause_; }
  // It stands for all the time since the one before.
  void sample();
  const TaskTimes& times() const { return times_; }

 private:
  Seconds mean_pause() const;

  pid_t root_ = 0;
  std::size_t cpus_ = 0;
  std::chrono::steady_clock::time_point start_;
  Seconds last_{};  // the time of the last sample, from the start of the run
  Seconds pause_{};
  Seconds cost_{};  // of a sample, as a running mean
  Random random_{1};
  TaskTimes times_;
};

// The CPU time of the calling thread.
Seconds thread_cpu_time();

}  // namespace m1pmu

#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>

#include "base/limits.h"
#include "base/random.h"

namespace m1pmu {

// How a program's time divides into sleep and activity, found by sampling its tasks. Linux keeps no
// total of how long a tree of processes slept, and without one a sleep cannot be told from a wait
// for a busy CPU.
struct TaskTimes {
  Seconds asleep{};    // none of them could run
  Seconds awake{};     // any was running, or waiting for a CPU
  Seconds runnable{};  // `awake`, weighted by the number of CPUs that they could have used
};

// Samples the states of a process's descendants and their threads.
class TaskWatch {
 public:
  // Starts watching a run, which may use `cpus` CPUs.
  void begin(pid_t root, std::size_t cpus);
  // How long to wait before the next sample.
  Seconds pause() const { return pause_; }
  // Takes a sample, which stands for all the time since the previous one.
  void sample();
  const TaskTimes& times() const { return times_; }

 private:
  Seconds mean_pause() const;

  pid_t root_ = 0;
  std::size_t cpus_ = 0;
  std::chrono::steady_clock::time_point start_;
  Seconds last_{};  // the time of the last sample, from the start of the run
  Seconds pause_{};
  Seconds cost_{};  // the CPU time of one sample, as a running mean
  Random random_{1};
  TaskTimes times_;
};

// The CPU time of the calling thread.
Seconds thread_cpu_time();

}  // namespace m1pmu

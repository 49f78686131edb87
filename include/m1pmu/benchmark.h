// Adds counts to a Google Benchmark's counters, in one line:
//
//   for (auto _ : m1pmu::Counted(state, "cycles,branch-misses,ipc")) work();
//
// An event is given per iteration, and a metric as it is. What cannot be counted is left out, and
// the reason goes to stderr, once.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "m1pmu/m1pmu.h"

namespace m1pmu {

// Takes the place of `state` in a benchmark's loop, and counts that loop alone.
class Counted {
 public:
  // `events` and `flags` are those of m1pmu_open_with().
  explicit Counted(benchmark::State& state, const char* events = "", unsigned flags = 0)
      : state_(state), meter_(m1pmu_open_with(events, flags), m1pmu_close) {}

  // In place of State::PauseTiming() and ResumeTiming(), which do not stop the counters.
  void pause() {
    m1pmu_stop(meter_.get());
    state_.PauseTiming();
  }
  void resume() {
    state_.ResumeTiming();
    m1pmu_resume(meter_.get());
  }

  class Iterator {
   public:
    struct __attribute__((unused)) Turn {
      ~Turn() {}  // without it, Clang's analyser reports a dead store to the loop's variable
    };

    Turn operator*() const { return {}; }
    void operator++() { --left_; }
    bool operator!=(const Iterator&) const {
      if (__builtin_expect(left_ != 0, true)) return true;
      counted_->finish();
      return false;
    }

   private:
    friend class Counted;
    Iterator(Counted* counted, benchmark::IterationCount left) : counted_(counted), left_(left) {}

    Counted* counted_;
    benchmark::IterationCount left_;
  };

  // The whole loop is one batch, so that the counters start after the timer and stop before it.
  Iterator begin() {
    if (state_.thread_index() == 0) shared().missing.clear();
    running_ = state_.KeepRunningBatch(state_.max_iterations);
    const Iterator first(this, running_ ? state_.max_iterations : 0);
    if (running_) m1pmu_start(meter_.get());
    return first;
  }
  Iterator end() { return {this, 0}; }

 private:
  // State that the threads of a run share. They wait for each other when the timer starts and when
  // it stops, which orders their use of it.
  struct Shared {
    std::mutex mutex;
    // Names that some thread of this run could not count, so that their sums would be partial.
    std::set<std::string> missing;
    std::set<std::string> said;
  };
  static Shared& shared() {
    static Shared instance;
    return instance;
  }

  void finish() {
    if (!running_) return;
    m1pmu_stop(meter_.get());
    // So that `missing` is complete once all threads have stopped.
    if (state_.threads() > 1) read();
    state_.KeepRunningBatch(state_.max_iterations);
    const benchmark::UserCounters counters = read();
    const std::lock_guard<std::mutex> lock(shared().mutex);
    for (const auto& counter : counters) {
      if (shared().missing.count(counter.first) == 0)
        state_.counters[counter.first] = counter.second;
    }
  }

  benchmark::UserCounters read() {
    benchmark::UserCounters counters;
    for (std::size_t i = 0; const char* name = m1pmu_name(meter_.get(), i); ++i) {
      std::uint64_t count = 0;
      double value = 0;
      if (m1pmu_read(meter_.get(), name, &count) == 0) {
        counters[name] = {static_cast<double>(count), benchmark::Counter::kAvgIterations};
      } else if (m1pmu_read_metric(meter_.get(), name, &value) == 0) {
        counters[name] = {value, benchmark::Counter::kAvgThreads};
      } else {
        leave_out(name);
      }
    }
    if (!meter_) leave_out("");
    return counters;
  }

  void leave_out(const char* name) {
    const std::lock_guard<std::mutex> lock(shared().mutex);
    shared().missing.insert(name);
    if (shared().said.insert(name).second)
      std::fprintf(stderr, "m1pmu: %s\n", m1pmu_error(meter_.get()));
  }

  benchmark::State& state_;
  std::unique_ptr<m1pmu_meter, void (*)(m1pmu_meter*)> meter_;
  bool running_ = false;
};

}  // namespace m1pmu

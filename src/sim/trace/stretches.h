#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "backend/trace.h"
#include "sim/model/core.h"

namespace m1pmu {

// The number that stands for every instruction of the harness.
inline constexpr std::uint32_t kHarnessInstruction = 0;

// One run of one instruction.
struct Step {
  const Prepared* prepared = nullptr;
  Outcome outcome;
  std::uint32_t instruction = kHarnessInstruction;
  bool predicted = false;  // a load whose result did not wait for its address
};

// Keeps parts of a run, each with the state that the core had before it, to run them again with a
// limit lifted. A short run is kept whole. Of a long one the parts are spread evenly over its
// cycles, so that a few slow instructions weigh as much as their time does.
class Stretches {
 public:
  struct Stretch {
    Core start;
    std::vector<Step> steps;
    // Instructions that were in flight at its start still meet the limit. Its first steps outlast
    // those, and are not timed.
    std::size_t lead_in = 0;
    Cycle timed_from = 0;
    Cycle cycles = 0;               // as it first ran
    std::optional<Cycle> replayed;  // with no limit lifted
    double weight = 0;
  };

  // `repetitions` are those of one window, of which the first `followed` will be added.
  Stretches(const CoreConfig& config, const RunSize& size, std::uint64_t repetitions,
            std::uint64_t followed);

  void open_window(const Core& core);
  // `core` has just run the step.
  void add(const Step& step, const Core& core) {
    if (recording_ || core.retired_until() >= next_start_) record(step, core);
  }
  void close_window(const Core& core);

  // Call it after the run, with the cycles that each instruction took in all of it.
  void weigh(const std::vector<double>& cycles);

  [[nodiscard]] bool is_recording() const { return recording_; }
  [[nodiscard]] const std::vector<Stretch>& all() const { return stretches_; }
  // See RunTracer::time_without. `is_lifted` says for which instructions, by their numbers.
  double time_without(CoreLimits limits, const std::vector<bool>& is_lifted);

 private:
  void record(const Step& step, const Core& core);
  void begin(const Core& core, std::size_t lead_in);
  void end(const Core& core);
  Cycle replay(const Stretch& stretch, CoreLimits limits, const std::vector<bool>& is_lifted);

  CoreConfig config_;
  std::size_t whole_windows_ = 0;  // that are kept; 0 if a window is too long for that
  std::size_t length_ = 0;         // of a stretch, with its lead-in
  std::vector<Cycle> marks_;       // at which stretches start, in the cycles of the run; last first

  std::vector<Stretch> stretches_;
  bool recording_ = false;
  Cycle outside_windows_ = 0;  // the core's cycles that are not the run's
  Cycle closed_at_ = 0;
  Cycle next_start_ = kNever;
  std::optional<Core> scratch_;
};

}  // namespace m1pmu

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

// Records samples of a run, called stretches, each with the core's state at its start, so that they
// can be run again with a limit lifted. A short run is recorded whole. In a long run the stretches
// are spread evenly over cycles and not instructions, so that a short but slow phase is sampled in
// proportion to its time.
class Stretches {
 public:
  struct Stretch {
    Core start;
    std::vector<Step> steps;
    // How many of the first steps are not timed. Instructions that were in flight at the start
    // still have the limit, and these steps give them time to retire.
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

  // Sets the stretches' weights. Call it after the run, with each instruction's cycles on the
  // critical path of the whole run.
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
  std::size_t whole_windows_ = 0;  // how many windows to keep whole; 0 if they are too long
  std::size_t length_ = 0;         // of a stretch, with its lead-in
  std::vector<Cycle> marks_;       // the cycles of the run at which stretches start, last first

  std::vector<Stretch> stretches_;
  bool recording_ = false;
  Cycle outside_windows_ = 0;  // the core's cycles that are not the run's
  Cycle closed_at_ = 0;
  Cycle next_start_ = kNever;
  std::optional<Core> scratch_;
};

}  // namespace m1pmu

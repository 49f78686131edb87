#include "sim/trace/stretches.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace m1pmu {
namespace {

// The stretches hold about one in this many instructions. Each limit needs a replay of them, so all
// the replays together cost less than one more run.
constexpr std::uint64_t kSampledPart = 12;
constexpr std::uint64_t kFewestSampled = 24'000;
constexpr std::uint64_t kMostSampled = 1'000'000;
constexpr std::uint64_t kLeadIn = 1000;
constexpr std::uint64_t kFewestTimed = 4000;
// Each stretch holds a copy of the caches and predictors, which takes megabytes.
constexpr std::uint64_t kMostStretches = 32;
// Stretches that each hold whole repetitions hardly differ, so a few are enough.
constexpr std::uint64_t kMostAlikeStretches = 6;

}  // namespace

Stretches::Stretches(const CoreConfig& config, const RunSize& size, std::uint64_t repetitions,
                     std::uint64_t followed)
    : config_(config) {
  const std::uint64_t affordable = std::min(size.instructions / kSampledPart, kMostSampled);
  const std::uint64_t budget = std::max(affordable, kFewestSampled);
  const std::uint64_t window = std::max<std::uint64_t>(size.instructions / size.windows, 1);
  const double repetition = static_cast<double>(window) / static_cast<double>(repetitions);
  const std::uint64_t whole_repetitions =
      std::llround(std::ceil(kFewestTimed / repetition) * repetition);
  const bool repeats = whole_repetitions <= std::min(budget, window / 2);
  if (!repeats && window <= budget) {
    whole_windows_ = std::min(budget / window, kMostStretches);
    return;
  }
  const std::uint64_t timed =
      repeats ? whole_repetitions : std::max(kFewestTimed, budget / kMostStretches);
  length_ = kLeadIn + timed;
  const std::uint64_t count =
      repeats ? std::clamp<std::uint64_t>(affordable / timed, 1, kMostAlikeStretches)
              : std::min(budget / timed, kMostStretches);
  // The part of the run in which a stretch can start, and still end before the run does.
  const double part = static_cast<double>(followed) / static_cast<double>(repetitions) -
                      static_cast<double>(length_) / static_cast<double>(size.instructions);
  const double distance =
      std::max(part, 0.0) * static_cast<double>(size.cycles) / static_cast<double>(count);
  // Evenly spaced marks could all fall on the same phase of a loop. So each is offset by a
  // different fraction of the spacing, from multiples of the golden ratio.
  for (std::uint64_t mark = count; mark-- > 0;) {
    const auto place = static_cast<double>(mark);
    marks_.push_back(
        std::llround((place + std::fmod((place + 1) * std::numbers::phi, 1)) * distance));
  }
}

void Stretches::open_window(const Core& core) {
  outside_windows_ += core.retired_until() - closed_at_;
  next_start_ = marks_.empty() ? kNever : marks_.back() + outside_windows_;
  if (stretches_.size() < whole_windows_) begin(core, 0);
}

void Stretches::close_window(const Core& core) {
  if (recording_) end(core);
  closed_at_ = core.retired_until();
}

void Stretches::begin(const Core& core, std::size_t lead_in) {
  Stretch& stretch = stretches_.emplace_back(Stretch{Core(config_, 0)});
  stretch.start.resume_from(core);
  stretch.steps.reserve(length_);
  stretch.lead_in = lead_in;
  stretch.timed_from = core.retired_until();
  recording_ = true;
}

void Stretches::end(const Core& core) {
  recording_ = false;
  Stretch& stretch = stretches_.back();
  stretch.cycles = core.retired_until() - stretch.timed_from;
  // A slow stretch can pass several marks, and gets the weight of all of them.
  for (; !marks_.empty() && marks_.back() + outside_windows_ <= core.retired_until();
       marks_.pop_back())
    ++stretch.weight;
  next_start_ = marks_.empty() ? kNever : marks_.back() + outside_windows_;
  if (whole_windows_ != 0) {
    stretch.weight = static_cast<double>(stretch.cycles);
  } else if (stretch.steps.size() < 2 * kLeadIn) {
    stretches_.pop_back();
    if (stretches_.empty()) marks_.push_back(0);  // so that the next window gives one
  }
}

void Stretches::record(const Step& step, const Core& core) {
  if (!recording_) return begin(core, kLeadIn);
  Stretch& stretch = stretches_.back();
  stretch.steps.push_back(step);
  if (stretch.steps.size() == stretch.lead_in) stretch.timed_from = core.retired_until();
  // A window may be far longer than the run from which the plan was made, so cap it.
  if (stretch.steps.size() == (whole_windows_ != 0 ? kMostSampled : length_)) end(core);
}

// With only a few marks, their weights are a rough measure of each phase's time. So each
// instruction's exact time is divided among the stretches, in proportion to how often each ran it.
void Stretches::weigh(const std::vector<double>& cycles) {
  if (whole_windows_ != 0) return;
  const auto worth_of_step = [](const Stretch& stretch) {
    return stretch.weight / static_cast<double>(std::max<Cycle>(stretch.cycles, 1));
  };
  std::vector<double> seen(cycles.size());
  for (const Stretch& stretch : stretches_) {
    for (const Step& step : std::span(stretch.steps).subspan(stretch.lead_in))
      seen[step.instruction] += worth_of_step(stretch);
  }
  for (Stretch& stretch : stretches_) {
    double time = 0;
    for (const Step& step : std::span(stretch.steps).subspan(stretch.lead_in))
      time += cycles[step.instruction] / seen[step.instruction];
    stretch.weight = time * worth_of_step(stretch);
  }
}

Cycle Stretches::replay(const Stretch& stretch, CoreLimits limits,
                        const std::vector<bool>& is_lifted) {
  Core& core = scratch_ ? *scratch_ : scratch_.emplace(config_, 0);
  core.resume_from(stretch.start);
  Cycle from = core.retired_until();
  for (std::size_t done = 0; const Step& step : stretch.steps) {
    // The harness's barriers are never lifted, since they are not a limit of the user's code.
    const bool stays = step.instruction == kHarnessInstruction && step.prepared->serial_cycles != 0;
    core.lift(is_lifted[step.instruction] && !stays ? limits : CoreLimits());
    core.execute(*step.prepared, step.outcome);
    if (++done == stretch.lead_in) from = core.retired_until();
  }
  return core.retired_until() - from;
}

double Stretches::time_without(CoreLimits limits, const std::vector<bool>& is_lifted) {
  double time = 0;
  double weights = 0;
  for (Stretch& stretch : stretches_) {
    // A replay follows no wrong path, and so lacks the lines that wrong-path loads would have
    // prefetched. To be fair, compare it with a replay that lifts nothing. With mispredicts lifted
    // there would be no wrong path anyway, so compare with the original run.
    if (!stretch.replayed) stretch.replayed = replay(stretch, {}, is_lifted);
    const Cycle before = limits.has(CoreLimit::Mispredicts) ? stretch.cycles : *stretch.replayed;
    if (before == 0) continue;
    time += stretch.weight * static_cast<double>(replay(stretch, limits, is_lifted)) /
            static_cast<double>(before);
    weights += stretch.weight;
  }
  return weights == 0 ? 1 : time / weights;
}

}  // namespace m1pmu

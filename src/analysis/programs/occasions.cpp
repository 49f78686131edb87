#include "analysis/programs/occasions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/rates/hodges_lehmann.h"

namespace m1pmu {
namespace {

// If the stored runs have no reference workloads, the machine's speed may have changed by this
// factor either way. It is about what a busy sibling thread on a shared host does to sha256sum.
constexpr double kUnmeasuredDrift = 1.5;
// On a busy machine, each wake-up waits for a CPU about as long as this much running time does. A
// sampled sleep can also read short by this much for each wake-up.
constexpr double kBusyWakeupSeconds = 250e-6;
// A core that is idle takes up to this much longer to wake than one that is not.
constexpr double kIdleWakeupSeconds = 50e-6;
// The machine counts as busy if the two occasions' possible waits for a CPU, each as a fraction of
// its wall time, add up to this.
constexpr double kBusyShare = 0.05;
// Competing work changes a command's number of runnable tasks by less than this factor, so a larger
// change is the command's own.
constexpr double kParallelismDoubt = 1.5;
constexpr double kReferenceCapInMedians = 2.5;
constexpr double kStandardErrorsOfSleep = 2.5;
constexpr double kSecondsInNanosecond = 1e-9;

double total_of(const Samples& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0);
}

double mean_of_runs(const Samples& samples) {
  return samples.empty() ? 0 : total_of(samples) / static_cast<double>(samples.size());
}

std::optional<TimeRatio> time_ratio(std::vector<double> then, std::vector<double> now,
                                    double risk) {
  for (std::vector<double>* values : {&then, &now}) {
    if (median(*values) <= 0) return std::nullopt;
    for (double& value : *values) value = std::log(std::max(value, kSecondsInNanosecond));
  }
  const HodgesLehmann shift = hodges_lehmann(std::move(then), std::move(now), risk);
  if (!shift.interval) return std::nullopt;
  return TimeRatio{std::exp(shift.value),
                   {std::exp(shift.interval->low), std::exp(shift.interval->high)}};
}

// A machine that is slow for only part of the time can leave the median of a short workload
// unchanged. It does move the mean, as it moves the time of a longer command. Long runs are capped,
// so that an interrupt does not dominate.
double capped_mean(Samples times) {
  const auto cap =
      static_cast<std::uint64_t>(kReferenceCapInMedians * median({times.begin(), times.end()}));
  for (std::uint64_t& time : times) time = std::min(time, cap);
  return mean_of_runs(times);
}

std::optional<TimeRatio> measure_drift(const RunConditions& then, const RunConditions& now,
                                       double risk) {
  std::vector<double> values;
  std::vector<double> ends;
  for (const auto& [name, before] : then.reference) {
    const auto after = now.reference.find(name);
    if (after == now.reference.end()) continue;
    const std::optional<TimeRatio> ratio = time_ratio(
        {before.begin(), before.end()}, {after->second.begin(), after->second.end()}, risk);
    if (!ratio) continue;
    values.push_back(ratio->value);
    ends.insert(ends.end(), {ratio->range.low, ratio->range.high,
                             capped_mean(after->second) / capped_mean(before)});
  }
  if (values.empty()) return std::nullopt;
  return TimeRatio{median(values), {quantile(ends, 0), quantile(ends, 1)}};
}

// Where the time of an occasion's typical run went.
struct TypicalRun {
  explicit TypicalRun(const Occasion& occasion)
      : wall(median(occasion.wall)),
        cpu(median(occasion.cpu) > 0 ? median(occasion.cpu) : wall),
        wakeups(mean_of_runs(occasion.conditions.wakeups)) {
    const RunConditions& seen = occasion.conditions;
    if (const double awake = total_of(seen.awake); awake > 0)
      parallelism = total_of(seen.runnable) / awake;
    if (!seen.asleep.empty()) estimate_sleep(seen.asleep);
    const double least_wall = std::min(wall, cpu / occasion.cpus + sleep_range.low);
    const double most_wait = occasion.crowding * (cpu + kBusyWakeupSeconds * wakeups);
    waiting = std::min(most_wait, wall - least_wall) / wall;
    waking = std::min(kIdleWakeupSeconds * wakeups, sleep) / wall;
  }

  // A lower bound on the fraction of the wall time that is due to the command itself.
  double own_share() const { return (1 - waiting) / (1 + waking); }

  double wall;
  double cpu;
  double wakeups;
  std::optional<double> parallelism;
  double sleep = 0;
  Interval sleep_range;
  double waiting = 0;  // the most that can have gone to waits for a CPU, as a share of `wall`
  double waking = 0;   // the most that can have gone to waking idle cores, likewise

 private:
  // Uses the mean and not the median, because a sleep that is shorter than the time between samples
  // is seen in only a few runs.
  void estimate_sleep(const Samples& asleep) {
    sleep = mean_of_runs(asleep) * kSecondsInNanosecond;
    double squares = 0;
    for (const std::uint64_t run : asleep)
      squares += std::pow(run * kSecondsInNanosecond - sleep, 2);
    const double standard_error = std::sqrt(squares) / static_cast<double>(asleep.size());
    const double scatter = kStandardErrorsOfSleep * standard_error;
    sleep_range = {
        std::max(0.0, sleep - scatter - std::min(sleep / 2, kIdleWakeupSeconds * wakeups)),
        sleep + scatter + std::min(sleep / 2, kBusyWakeupSeconds * wakeups)};
  }
};

TimeRatio own_wall_ratio(const TimeRatio& wall, const TypicalRun& then, const TypicalRun& now,
                         const TimeRatio& drift) {
  // Drift stretches only the CPU time. A sleep is no longer on a slower machine.
  const double cpu_share = then.cpu / (then.cpu + then.sleep);
  const auto stretch = [&](double factor) { return 1 + cpu_share * (factor - 1); };
  return {wall.value / stretch(drift.value),
          {wall.range.low * now.own_share() / stretch(drift.range.high),
           wall.range.high / then.own_share() / stretch(drift.range.low)}};
}

TimeRatio cpu_and_sleep_ratio(const TimeRatio& cpu, const TypicalRun& then, const TypicalRun& now,
                              const TimeRatio& drift) {
  const auto ratio = [&](double cpu_ratio, double sleep_now, double factor, double sleep_then) {
    return (then.cpu * cpu_ratio + sleep_now) / (then.cpu * factor + sleep_then);
  };
  return {ratio(cpu.value, now.sleep, drift.value, then.sleep),
          {ratio(cpu.range.low, now.sleep_range.low, drift.range.high, then.sleep_range.high),
           ratio(cpu.range.high, now.sleep_range.high, drift.range.low, then.sleep_range.low)}};
}

}  // namespace

std::optional<OccasionChange> compare_occasions(const Occasion& then, const Occasion& now,
                                                double risk) {
  const std::optional<TimeRatio> wall = time_ratio(then.wall, now.wall, risk);
  if (!wall) return std::nullopt;
  TypicalRun before(then);
  const TypicalRun after(now);
  if (then.conditions.asleep.empty()) {
    // The stored runs have no samples of sleep. Assume as much as now, as far as their wall time
    // leaves room for it.
    before.sleep = std::clamp(before.wall - before.cpu, 0.0, after.sleep);
    before.sleep_range = {
        0, std::clamp(before.wall - before.cpu / then.cpus, 0.0, after.sleep_range.high)};
  }

  const std::optional<TimeRatio> drift = measure_drift(then.conditions, now.conditions, risk);
  OccasionChange change{drift.value_or(TimeRatio{1, {1 / kUnmeasuredDrift, kUnmeasuredDrift}}),
                        drift.has_value()};
  const std::optional<TimeRatio> cpu = time_ratio(then.cpu, now.cpu, risk);
  // A slower machine would raise the CPU time too, so allow no more drift than that has risen.
  TimeRatio excused = change.drift;
  if (cpu) excused.range.high = std::min(excused.range.high, std::max(1.0, cpu->range.high));
  excused.value = std::min(excused.value, excused.range.high);
  excused.range.low = std::min(excused.range.low, excused.value);
  change.wall = own_wall_ratio(*wall, before, after, excused);
  if (!cpu || before.waiting + after.waiting < kBusyShare) return change;
  change.cpu_and_sleep = cpu_and_sleep_ratio(*cpu, before, after, excused);
  if (after.parallelism) {
    // If the stored runs have no samples of parallelism, CPU time over wall time is a lower bound.
    const double had = before.parallelism.value_or(std::max(1.0, before.cpu / before.wall));
    change.less_parallel = had > *after.parallelism * kParallelismDoubt;
    change.more_parallel = *after.parallelism > had * kParallelismDoubt;
  }
  return change;
}

}  // namespace m1pmu

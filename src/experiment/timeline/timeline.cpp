#include "experiment/timeline/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/curves/timeline.h"
#include "chip/planner.h"
#include "experiment/measure/measure.h"
#include "experiment/runner/baseline.h"

namespace m1pmu {
namespace {

// Without --cycles, every cycle of a short run is a point. A long run gets fewer points, so that
// all its runs together take about kDefaultTimelineCycles.
constexpr std::int64_t kMostDefaultPoints = 1000;
constexpr std::int64_t kFewestDefaultPoints = 50;
constexpr std::int64_t kDefaultTimelineCycles = 20'000'000;
// Caches and predictors need a few runs to settle.
constexpr int kTimelineWarmUps = 4;
constexpr int kWholeRunRounds = 10;  // the whole run gets this many times --samples
constexpr std::int64_t kLongestOpeningCycles = 256;

// Every pass has the cycle event on a programmable counter, to serve as its clock. The fixed cycle
// counter cannot, since it is preloaded to cause the overflow.
std::vector<Selection> plan_timeline_passes(const std::vector<Event>& events, Event clock) {
  clock.fixed_counter.reset();
  std::vector<std::vector<Event>> passes{{clock}};
  for (const Event& event : events) {
    if (event.fixed_counter) continue;
    const auto takes_it = [&](std::vector<Event> pass) {
      pass.push_back(event);
      return plan_passes(pass).size() == 1;
    };
    auto pass = std::find_if(passes.begin(), passes.end(), takes_it);
    if (pass == passes.end()) pass = passes.insert(pass, {clock});
    pass->push_back(event);
  }
  std::vector<Selection> selections;
  selections.reserve(passes.size());
  for (const std::vector<Event>& pass : passes) {
    selections.push_back(selection_of(plan_passes(pass).front()));
  }
  return selections;
}

std::vector<std::int64_t> default_cycles(std::int64_t length, std::int64_t runs_per_point) {
  const std::int64_t points = std::clamp(kDefaultTimelineCycles / (length * runs_per_point),
                                         kFewestDefaultPoints, kMostDefaultPoints);
  const std::int64_t step = (length + points - 1) / points;
  std::vector<std::int64_t> cycles;
  for (std::int64_t cycle = step; cycle < length + step; cycle += step) cycles.push_back(cycle);
  return cycles;
}

class TimelineSampler {
 public:
  TimelineSampler(SnippetRunner& runner, std::vector<Selection> passes, int samples)
      : runner_(runner), passes_(std::move(passes)), samples_(samples) {}

  std::int64_t runs_per_point() const { return samples_ * std::ssize(passes_); }

  void warm_up(Variant variant) {
    for (int run = 0; run < kTimelineWarmUps; ++run) runner_.run({variant, passes_[0], kWholeRun});
  }

  void sample(Variant variant, std::int64_t cycle, Counts& counts) {
    for (int run = 0; run < samples_; ++run) {
      for (const Selection& pass : passes_) runner_.sample({variant, pass, cycle}, counts);
    }
  }

  Counts count_until(Variant variant, std::int64_t cycle) {
    Counts counts;
    sample(variant, cycle, counts);
    return counts;
  }

  Baseline count_baseline(EventId clock) {
    Baseline baseline;
    warm_up(Variant::Bare);
    baseline.window = count_until(Variant::Bare, kWholeRun);
    for (const Selection& pass : passes_) {
      sample_baseline(runner_, pass, samples_, {clock, clock}, baseline, kWholeRun);
    }
    baseline.opening = count_opening();
    return baseline;
  }

 private:
  // Counts the opening of the window. That ends with an isb, and the snippet cannot start before
  // the isb has retired. A binary search finds the first cycle at which an instruction has retired.
  Counts count_opening() {
    std::int64_t early = 0;
    std::int64_t late = kLongestOpeningCycles;
    while (early + 1 < late) {
      const std::int64_t middle = (early + late) / 2;
      const Reading reading = runner_.run({Variant::Bare, passes_[0], middle});
      (reading.counts[kInstructionCounter].value_or(0) == 0 ? early : late) = middle;
    }
    return count_until(Variant::Bare, late);
  }

  SnippetRunner& runner_;
  std::vector<Selection> passes_;
  int samples_;
};

}  // namespace

Snippet real_side_once(Snippet snippet) {
  const SourceLine once{1, "1"};
  snippet.unroll = snippet.unroll.value_or(once);
  snippet.iterations = snippet.iterations.value_or(once);
  snippet.fake.reset();
  return snippet;
}

void time_snippet(const RunContext& context, const TimelineOptions& options, const Snippet& snippet,
                  Entry& entry) {
  const std::vector<Event> events =
      choose_events(context.events, options.events, snippet, {context.events.instructions()},
                    entry.as<TimelineEntry>());

  SnippetRunner runner(context, real_side_once(snippet), entry, Deadline(context.timeout),
                       Counting::UntilOverflow);
  TimelineSampler sampler(
      runner, plan_timeline_passes(find_counters(runner, events), context.events.cycles()),
      options.samples);
  const auto measure_until = [&](std::int64_t cycle, const std::string& suffix) {
    return Measurement{.name = fmt::format("{}/{}", entry.name, suffix),
                       .repetitions = static_cast<double>(runner.workload().repetitions()),
                       .at = cycle,
                       .counts = sampler.count_until(Variant::Real, cycle),
                       .turns = runner.workload().iterations,
                       .unroll = runner.workload().unroll,
                       .returned = runner.measurement(Variant::Real, {}).returned};
  };

  entry.harness = sampler.count_baseline(context.events.cycles().id);
  sampler.warm_up(Variant::Real);
  Measurement whole = measure_until(kWholeRun, "whole");
  whole.code = runner.workload().program(Variant::Real).body;
  // The whole run is the upper limit for every other point, so it gets more samples.
  for (int round = 1; options.cycles.empty() && round < kWholeRunRounds; ++round) {
    sampler.sample(Variant::Real, kWholeRun, whole.counts);
  }
  entry.harness.run_instructions = whole.counts.instructions;
  const std::int64_t length = longest_run(whole.counts.cycles);

  const std::vector<std::int64_t> cycles =
      options.cycles.empty() ? default_cycles(length, sampler.runs_per_point()) : options.cycles;
  if (!options.cycles.empty() && cycles.front() > length) {
    throw Error(ErrorKind::Timeout,
                fmt::format("the overflow never came: the code ends after {} cycles, and --cycles "
                            "begins at {}",
                            length, cycles.front()),
                snippet.file);
  }
  const auto points = static_cast<std::size_t>(
      std::lower_bound(cycles.begin(), cycles.end(), length) - cycles.begin());
  for (std::size_t i = 0; i < points; ++i) {
    if (options.progress) options.progress(i, points);
    entry.measurements.push_back(measure_until(cycles[i], std::to_string(cycles[i])));
  }
  if (points < cycles.size()) entry.measurements.push_back(std::move(whole));
}

}  // namespace m1pmu

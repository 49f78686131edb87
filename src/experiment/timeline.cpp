#include "experiment/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/timeline.h"
#include "chip/planner.h"
#include "experiment/measure.h"

namespace m1pmu {
namespace {

// Without --cycles, every cycle of a short run is a point; a long one gets fewer, to keep all its
// runs near this many cycles.
constexpr std::int64_t kMostDefaultPoints = 1000;
constexpr std::int64_t kFewestDefaultPoints = 50;
constexpr std::int64_t kDefaultTimelineCycles = 20'000'000;
// Caches and predictors need a few runs to settle.
constexpr int kTimelineWarmUps = 4;
constexpr int kWholeRunRounds = 10;            // of --samples
constexpr std::int64_t kLongestOpening = 256;  // cycles

// Every pass has the cycle event on a programmable counter, as its clock.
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

// A run is one repetition unless the snippet says otherwise.
Snippet real_side_once(Snippet snippet) {
  const SourceLine once{1, "1"};
  snippet.unroll = snippet.unroll.value_or(once);
  snippet.iterations = snippet.iterations.value_or(once);
  snippet.fake.reset();
  return snippet;
}

class Timer {
 public:
  Timer(Rig& rig, std::vector<Selection> passes, int samples)
      : rig_(rig), passes_(std::move(passes)), samples_(samples) {}

  std::int64_t runs_per_point() const { return samples_ * std::ssize(passes_); }

  void warm_up(Variant variant) {
    for (int run = 0; run < kTimelineWarmUps; ++run) rig_.run({variant, passes_[0], kWholeRun});
  }

  void sample(Variant variant, std::int64_t cycle, Counts& counts) {
    for (int run = 0; run < samples_; ++run) {
      for (const Selection& pass : passes_) rig_.sample({variant, pass, cycle}, counts);
    }
  }

  Counts count_until(Variant variant, std::int64_t cycle) {
    Counts counts;
    sample(variant, cycle, counts);
    return counts;
  }

  Counts count_whole(Variant variant) {
    warm_up(variant);
    return count_until(variant, kWholeRun);
  }

  // As in `measure`, the cycles of the loop pass in the shadow of the snippet.
  Counts count_harness(EventId clock, const Counts& window) {
    Counts counts = count_whole(Variant::Empty);
    for (Series& series : counts.series) {
      if (series.event == clock) series.samples = window.cycles;
    }
    return counts;
  }

  // The window opens with an isb, and nothing of the snippet starts before that has retired.
  Counts count_opening() {
    std::int64_t early = 0;
    std::int64_t late = kLongestOpening;
    while (early + 1 < late) {
      const std::int64_t middle = (early + late) / 2;
      const Reading reading = rig_.run({Variant::Bare, passes_[0], middle});
      (reading.counts[kInstructionCounter].value_or(0) == 0 ? early : late) = middle;
    }
    return count_until(Variant::Bare, late);
  }

 private:
  Rig& rig_;
  std::vector<Selection> passes_;
  int samples_;
};

}  // namespace

void time_snippet(const Lab& lab, const TimelineOptions& options, const Snippet& snippet,
                  Entry& entry) {
  const std::vector<Event> events =
      choose_events(lab.events, options.events, snippet, {lab.events.instructions()});
  for (const Event& event : events) entry.events.push_back(event.label());

  Rig rig(lab, real_side_once(snippet), entry, Deadline(lab.timeout), Counting::UntilOverflow);
  Timer timer(rig, plan_timeline_passes(events, lab.events.cycles()), options.samples);
  const auto measure_until = [&](std::int64_t cycle, const std::string& suffix) {
    return Measurement{.name = fmt::format("{}/{}", entry.name, suffix),
                       .repetitions = static_cast<double>(rig.workload().repetitions()),
                       .at = cycle,
                       .counts = timer.count_until(Variant::Real, cycle)};
  };

  const auto add_reference = [&](std::string_view role, Counts counts) {
    entry.measurements.push_back({.name = fmt::format("{}/{}", entry.name, role),
                                  .counts = std::move(counts),
                                  .test = std::string(role)});
  };

  Counts window = timer.count_whole(Variant::Bare);
  entry.harness = timer.count_harness(lab.events.cycles().id, window);
  add_reference(kWindowRole, std::move(window));
  add_reference(kOpeningRole, timer.count_opening());
  timer.warm_up(Variant::Real);
  Measurement whole = measure_until(kWholeRun, "whole");
  whole.code = rig.workload().program(Variant::Real).body;
  // All other points are held below this one, so it deserves more samples.
  for (int round = 1; options.cycles.empty() && round < kWholeRunRounds; ++round) {
    timer.sample(Variant::Real, kWholeRun, whole.counts);
  }
  add_reference(kLengthRole, {.instructions = whole.counts.instructions});
  const std::int64_t length = longest_run(whole.counts.cycles);

  const std::vector<std::int64_t> cycles =
      options.cycles.empty() ? default_cycles(length, timer.runs_per_point()) : options.cycles;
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

#include "experiment/measure/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/metrics/metrics.h"
#include "analysis/rates/affinity.h"
#include "analysis/rates/rate.h"
#include "base/text.h"
#include "chip/planner.h"
#include "experiment/runner/baseline.h"
#include "experiment/sweep/screen.h"

namespace m1pmu {
namespace {

// Where the time goes, in two passes on M1. A chip gets those of them that it has names for.
std::vector<Event> default_measure_events(const EventTable& table) {
  std::vector<Event> events = {table.cycles(), table.instructions()};
  for (const std::string_view name :
       {"RETIRE_UOP", "MAP_INT_UOP", "MAP_LDST_UOP", "MAP_SIMD_UOP", "INST_BRANCH",
        "BRANCH_MISPRED_NONSPEC", "L1D_CACHE_MISS_LD_NONSPEC", "L1D_CACHE_MISS_ST_NONSPEC",
        "L1D_TLB_MISS_NONSPEC", "L1I_CACHE_MISS_DEMAND"}) {
    std::copy_if(table.events().begin(), table.events().end(), std::back_inserter(events),
                 [&](const Event& event) { return event.name == name; });
  }
  return events;
}

// Empty if no counter counted the event. Runs in which it did not happen say nothing, and three in
// which it did outvote a spike.
CounterMask counters_that_count(SnippetRunner& runner, EventId id) {
  constexpr int kMostRuns = 8;
  constexpr int kTellingRuns = 3;
  Counts seen;
  for (int run = 0, telling = 0; run < kMostRuns && telling < kTellingRuns; ++run) {
    Counts counts;
    screen_id(runner, Variant::Real, id, counts);
    if (!counts.series.empty()) ++telling;
    for (const Series& one : counts.series)
      seen.samples_of(id, one.counter).push_back(one.samples[0]);
  }
  return affinity_of(SeriesIndex(seen).series(id), 1).agreeing;
}

}  // namespace

std::vector<Event> choose_events(const EventTable& table, const std::optional<std::string>& asked,
                                 const Snippet& snippet, const std::vector<Event>& defaults) {
  if (asked) return table.resolve_list(*asked);
  if (!snippet.events) return defaults;
  try {
    return table.resolve_list(snippet.events->text);
  } catch (const Error& error) {
    throw Error(ErrorKind::Syntax, error.failure().message, snippet.file, snippet.events->number);
  }
}

std::vector<Event> find_counters(SnippetRunner& runner, std::span<const Event> events) {
  std::vector<Event> placed(events.begin(), events.end());
  for (Event& event : placed) {
    const bool guessed = !event.fixed_counter && (!event.counters_known || event.counters_assumed);
    if (guessed && runner.backend().chooses_counters()) {
      const CounterMask seen = counters_that_count(runner, event.id);
      if (!seen.empty()) event.counters = seen;
      event.counters_known = true;
      event.counters_assumed = false;
    }
    const CounterMask working = event.counters & runner.backend().working_counters();
    if (!working.empty()) event.counters = working;
  }
  return placed;
}

void count_events(SnippetRunner& runner, Variant variant, std::span<const Event> events,
                  int samples, Counts& counts) {
  const std::vector<Pass> passes = plan_passes(find_counters(runner, events));
  // Passes take turns, so that drift affects all events alike.
  for (int sample = 0; sample < samples; ++sample) {
    for (const Pass& pass : passes) runner.sample({variant, selection_of(pass)}, counts);
  }
}

Counts count_harness(SnippetRunner& runner, std::span<const Event> events, int samples) {
  Counts baseline;
  for (const Pass& pass : plan_passes(find_counters(runner, events))) {
    sample_baseline(runner, selection_of(pass), samples, {}, baseline);
  }
  return baseline;
}

void keep_side(Snippet& snippet, Side side) {
  if (side == Side::Fake) {
    if (!snippet.fake)
      throw Error(ErrorKind::Syntax, "there is no fake side; drop --side fake", snippet.file);
    snippet.real = *snippet.fake;
  }
  snippet.fake.reset();
}

void measure_snippet(const RunContext& context, const MeasureOptions& options,
                     const Snippet& snippet, Entry& entry) {
  std::optional<std::string> asked = options.events;
  if (options.topdown) {
    asked =
        fmt::format("{},cycles,instructions,{}", asked.value_or(""), topdown_list(context.events));
  }
  const std::vector<Event> events =
      choose_events(context.events, asked, snippet, default_measure_events(context.events));
  const std::string list = asked.value_or(snippet.events ? snippet.events->text : "");
  entry.metrics = options.topdown ? all_metric_groups() : metrics_in_list(context.events, list);
  for (const Event& event : events) entry.events.push_back(event.label());

  Snippet one_side = snippet;
  keep_side(one_side, options.side);
  Target target = context.backend.target(Counting::WholeWindow);
  target.repetitions = target.long_repetitions;
  SnippetRunner runner(context, one_side, entry, Deadline(context.timeout), target);
  Measurement measurement = runner.measurement(Variant::Real, entry.name);
  const std::vector<Event> placed = find_counters(runner, events);
  count_events(runner, Variant::Real, placed, options.samples, measurement.counts);
  entry.harness = {count_harness(runner, placed, options.samples)};
  entry.measurements.push_back(std::move(measurement));
}

}  // namespace m1pmu

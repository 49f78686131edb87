#include "experiment/measure/measure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/metrics/metrics.h"
#include "analysis/rates/affinity.h"
#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "base/text.h"
#include "chip/planner.h"
#include "experiment/measure/prediction.h"
#include "experiment/runner/baseline.h"
#include "experiment/sweep/screen.h"
#include "snippet/input/front_ends.h"
#include "snippet/input/parameters.h"

namespace m1pmu {
namespace {

// The default events, which show where the time goes and take two passes on M1. A chip gets only
// those that it has names for.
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

// Finds the counters on which the id counts, or none. A run in which the event did not happen shows
// nothing, so this waits for three in which it did, which outvote a spike.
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

using RoundOfPasses = std::vector<decltype(Reading::counts)>;

// Whether the last few rounds of passes gave identical counts, and are the majority of all rounds.
bool is_steady(const std::vector<RoundOfPasses>& rounds) {
  const auto other = std::find_if(rounds.rbegin(), rounds.rend(),
                                  [&](const auto& round) { return round != rounds.back(); });
  const auto alike = static_cast<std::size_t>(other - rounds.rbegin());
  return alike >= kFewestRuns && 2 * alike > rounds.size();
}

void count_passes(SnippetRunner& runner, const std::vector<Pass>& passes, const Sampling& sampling,
                  Counts& counts) {
  // On hardware, a slow mode can last as long as the worker process and its physical pages do. So
  // the samples are spread over several loads of the code.
  const int most_loads = runner.backend().source().simulated() ? 1 : 3;
  const int loads = std::clamp(sampling.samples / static_cast<int>(kFewestRuns), 1, most_loads);
  std::vector<RoundOfPasses> rounds;
  for (int load = 0; load < loads; ++load) {
    if (load > 0) runner.reload();
    for (int sample = 0; sample < (sampling.samples + load) / loads; ++sample) {
      // Passes take turns, so that drift affects all events alike.
      RoundOfPasses& round = rounds.emplace_back();
      for (const Pass& pass : passes) {
        round.push_back(runner.sample({Variant::Real, selection_of(pass)}, counts).counts);
      }
      if (sampling.until_steady && is_steady(rounds)) return;
    }
  }
}

std::vector<Event> gated_events(const RunContext& context, const MeasureOptions& options) {
  if (options.gated.empty()) return {};
  return context.events.resolve_list(fmt::to_string(fmt::join(options.gated, ",")));
}

}  // namespace

std::vector<Event> choose_events(const EventTable& table, const std::optional<std::string>& asked,
                                 const Snippet& snippet, const std::vector<Event>& defaults,
                                 AskedFor& noted) {
  std::vector<Event> events = defaults;
  if (asked || snippet.events) {
    std::string list = asked ? *asked : snippet.events->text;
    try {
      list = with_units(table, list);
      events = table.resolve_list(list);
    } catch (const Error& error) {
      if (asked) throw;
      throw Error(ErrorKind::Syntax, error.failure().message, snippet.file, snippet.events->number);
    }
    noted.metrics = metrics_in_list(table, list);
  }
  for (const Event& event : events) noted.events.push_back(event.label());
  return events;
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

CountedCode count_code(const RunContext& context, const Snippet& snippet,
                       std::span<const Event> events, const Sampling& sampling, Entry& entry,
                       const std::function<void(SnippetRunner&, const CountedCode&)>& then) {
  Target target = context.backend.target(Counting::WholeWindow);
  target.repetitions = sampling.repetitions.value_or(target.long_repetitions);
  SnippetRunner runner(context, snippet, entry, Deadline(context.timeout), target);
  CountedCode counted{.measurement = runner.measurement(Variant::Real, entry.name),
                      .typed_call = runner.typed_call()};
  add_new(entry.ran.assumptions, context.backend.assumptions(runner.workload()));
  const std::vector<Pass> passes = plan_passes(find_counters(runner, events));
  count_passes(runner, passes, sampling, counted.measurement.counts);
  for (const Pass& pass : passes) {
    sample_baseline(runner, selection_of(pass), sampling.samples, {}, counted.harness);
  }
  if (then) then(runner, counted);
  return counted;
}

void keep_side(Snippet& snippet, Side side) {
  if (side == Side::Fake) {
    if (!snippet.fake)
      throw Error(ErrorKind::Syntax, "there is no fake side; drop --side fake", snippet.file);
    snippet.real = *snippet.fake;
  }
  snippet.fake.reset();
}

void check_measures(const RunContext& context, const MeasureOptions& options,
                    const std::vector<FoundSnippet>& snippets) {
  if (options.events) context.events.resolve_list(*options.events);
  for (const Event& event : gated_events(context, options)) {
    if (event.fixed_counter || context.backend.may_count(event.id)) continue;
    throw Error(
        ErrorKind::Usage,
        fmt::format("--fail-above could never fail on {}, which this backend does not count",
                    event.label()));
  }
  const std::uint64_t page_size = context.backend.target(Counting::WholeWindow).page_size;
  for (const FoundSnippet& found : snippets) {
    if (found.failure || !found.source.options.per) continue;
    try {
      check_elements(parse_snippet(found.source), context.parameters, page_size);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Usage) throw;
    }
  }
}

void measure_snippet(const RunContext& context, const MeasureOptions& options,
                     const Snippet& snippet, Entry& entry) {
  std::optional<std::string> asked = options.events;
  if (options.topdown) {
    asked =
        fmt::format("{},cycles,instructions,{}", asked.value_or(""), topdown_list(context.events));
  }
  AskedFor& noted = entry.as<SingleEntry>();
  std::vector<Event> events =
      choose_events(context.events, asked, snippet, default_measure_events(context.events), noted);
  for (const Event& event : gated_events(context, options)) {
    if (std::ranges::count(noted.events, event.label()) != 0) continue;
    events.push_back(event);
    noted.events.push_back(event.label());
  }
  if (options.topdown) noted.metrics = all_metric_groups();

  Snippet one_side = snippet;
  keep_side(one_side, options.side);
  const Sampling sampling{options.samples};
  CountedCode counted =
      options.annotated_by
          ? count_and_annotate(context, *options.annotated_by, one_side, events, sampling, entry)
          : count_code(context, one_side, events, sampling, entry);
  entry.harness = {std::move(counted.harness)};
  entry.measurements.push_back(std::move(counted.measurement));
}

}  // namespace m1pmu

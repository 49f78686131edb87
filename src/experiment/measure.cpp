#include "experiment/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "chip/planner.h"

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

constexpr std::string_view kInlineCode = "--asm";

// An inline snippet has no file, so its lines are counted within the option that gave them.
Failure locate_in_options(Failure failure, const Snippet& snippet) {
  if (failure.file != kInlineCode || !failure.line || snippet.setup.empty()) return failure;
  const bool in_setup = *failure.line <= snippet.setup.back().number;
  const Section& section =
      in_setup || snippet.real.body.empty() ? snippet.setup : snippet.real.body;
  if (in_setup) failure.file = "--setup";
  *failure.line -= section.front().number - 1;
  return failure;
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

void count_events(Rig& rig, Variant variant, std::span<const Event> events, int samples,
                  Counts& counts) {
  std::vector<Event> placeable(events.begin(), events.end());
  for (Event& event : placeable) {
    const CounterMask working = event.counters & rig.backend().working_counters();
    if (!working.empty()) event.counters = working;
  }
  const std::vector<Pass> passes = plan_passes(placeable);
  // Passes take turns, so that drift falls on all events alike.
  for (int sample = 0; sample < samples; ++sample) {
    for (const Pass& pass : passes) rig.sample({variant, selection_of(pass)}, counts);
  }
}

Counts count_harness(Rig& rig, std::span<const Event> events, int samples) {
  Counts loop;
  rig.run({Variant::Empty});
  count_events(rig, Variant::Empty, events, samples, loop);
  // The loop's instructions add to the snippet's, but its cycles pass in the snippet's shadow.
  Counts window;
  rig.run({Variant::Bare});
  count_events(rig, Variant::Bare, {}, samples, window);
  loop.cycles = std::move(window.cycles);
  return loop;
}

FoundSnippet inline_snippet(const std::string& code, const std::string& setup) {
  const std::string body = decode_text(code);
  std::string text = body + "\n";
  // The set-up comes first, since the body may use its symbols.
  if (!setup.empty()) text = fmt::format("//@ setup\n{}\n//@ real\n{}", decode_text(setup), text);
  // Room for code that walks a cache line a repetition, since --asm cannot ask for more.
  text += "//@ memory 8MiB\n";
  return {{std::string(trim(body)), std::string(kInlineCode), text}};
}

void measure_snippet(const Lab& lab, const MeasureOptions& options, const Snippet& snippet,
                     Entry& entry) try {
  const std::vector<Event> events =
      choose_events(lab.events, options.events, snippet, default_measure_events(lab.events));
  for (const Event& event : events) entry.events.push_back(event.label());

  // The other side is left out, so that it can neither fail nor disturb the caches.
  Snippet one_side = snippet;
  if (options.side == Side::Fake) {
    if (!snippet.fake) {
      throw Error(ErrorKind::Syntax, "there is no fake side; drop --side fake", snippet.file);
    }
    one_side.real = *snippet.fake;
  }
  one_side.fake.reset();

  Target target = lab.backend.target(Counting::WholeWindow);
  target.repetitions = target.long_repetitions;
  Rig rig(lab, one_side, entry, Deadline(lab.timeout), target);
  Measurement measurement = rig.measurement(Variant::Real, entry.name);
  count_events(rig, Variant::Real, events, options.samples, measurement.counts);
  entry.harness = count_harness(rig, events, options.samples);
  entry.measurements.push_back(std::move(measurement));
} catch (const Error& error) {
  throw Error(locate_in_options(error.failure(), snippet));
}

}  // namespace m1pmu

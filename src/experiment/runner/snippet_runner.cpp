#include "experiment/runner/snippet_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "experiment/runner/fingerprint.h"

namespace m1pmu {
namespace {

// What a repetition may take before a run gets fewer of them. The simulator's time goes by
// instructions, whatever their cycles.
constexpr std::uint64_t kAffordableCycles = 1000;
constexpr std::uint64_t kAffordableSimulatedInstructions = 80;

// A run should hold this many of an event that is rare, if the budget allows.
constexpr double kRareRate = 0.1;
constexpr double kWantedEvents = 500;
// With fewer than this, one event more or less changes a rate by over 5%.
constexpr double kFewestEvents = 20;

// A rare event lengthens a run, and a slow repetition shortens it. Where the two conflict, the run
// goes over its budget, since one that misses the event would give a wrong answer.
std::uint64_t choose_repetitions(const Snippet& snippet, std::uint64_t usual,
                                 std::uint64_t affordable) {
  const auto repetitions_for = [&](double events) {
    return static_cast<std::uint64_t>(std::max(1.0, std::round(events / snippet.expect)));
  };
  const bool looks_for_event = snippet.fake || snippet.expect < 1;
  const std::uint64_t fewest = looks_for_event ? repetitions_for(kFewestEvents) : 1;
  // Whole multiples of the fewest, so that an event with a fixed period is counted exactly.
  const std::uint64_t shortened = std::max<std::uint64_t>(affordable / fewest, 1) * fewest;
  const bool rare = snippet.expect < kRareRate;
  const std::uint64_t wanted = std::max({usual, fewest, rare ? repetitions_for(kWantedEvents) : 1});
  return affordable < wanted ? shortened : wanted;
}

}  // namespace

Deadline::Deadline(std::optional<Seconds> timeout) : timeout_(timeout) {}

Seconds Deadline::allow_run(const std::string& file) const {
  const Seconds total = timeout_.value_or(limits::kSnippetTime);
  const Seconds left = total - (std::chrono::steady_clock::now() - start_);
  if (left > Seconds::zero()) return timeout_ ? left : std::min(left, limits::kRunTime);
  throw Error(ErrorKind::Timeout,
              fmt::format("its runs took more than {:g} s in all; lower 'iterations', or raise "
                          "--timeout",
                          total.count()),
              file);
}

SnippetRunner::SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                             const Deadline& deadline, Counting counting)
    : SnippetRunner(context, snippet, entry, deadline, context.backend.target(counting)) {}

SnippetRunner::SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                             const Deadline& deadline, const Target& target)
    : entry_(entry), deadline_(deadline), backend_(context.backend) {
  const AssembledSnippet code = assemble_snippet(snippet, context.parameters, target.page_size);
  entry.fingerprint = fingerprint_of(snippet, code);
  entry.compiler = code.compiler;
  entry.warnings = code.warnings;
  Target fitted = target;
  std::uint64_t affordable = limits::kRepetitions;
  if (!snippet.iterations) {
    affordable = affordable_repetitions(snippet, code, target);
    fitted.repetitions = choose_repetitions(snippet, target.repetitions, affordable);
  }
  load(link_workload(snippet, code, fitted));
  try {
    run({Variant::Real});
    if (snippet.fake) run({Variant::Fake});
  } catch (const Error& error) {
    const bool over_budget = fitted.repetitions > std::max<std::uint64_t>(affordable, 1);
    if (error.kind() != ErrorKind::Timeout || !over_budget) throw;
    throw Error(ErrorKind::Timeout,
                fmt::format("a run needs {} repetitions to hold {} events at 'expect {:g}', and "
                            "that takes too long; make the event more frequent, or raise --timeout",
                            fitted.repetitions, kFewestEvents, snippet.expect),
                snippet.file);
  }
}

SnippetRunner::SnippetRunner(const RunContext& context, Workload workload, Entry& entry,
                             const Deadline& deadline)
    : entry_(entry), deadline_(deadline), backend_(context.backend) {
  load(std::move(workload));
}

void SnippetRunner::load(Workload workload) {
  session_.reset();
  workload_ = std::move(workload);
  entry_.assumptions = workload_.assumptions;
  // The seed comes from the code and not from its place in the batch, so that a resumed batch
  // equals an unbroken one.
  std::uint64_t seed = backend_.source().seed;
  for (const std::uint32_t word : workload_.program(Variant::Real).body) {
    seed = Random(seed ^ word).next();
  }
  session_ = backend_.load(workload_, seed);
}

// Times one repetition of each side, and says how many of the slower fit the budget of a run.
std::uint64_t SnippetRunner::affordable_repetitions(Snippet snippet, const AssembledSnippet& code,
                                                    const Target& target) {
  snippet.unroll = snippet.iterations = SourceLine{1, "1"};
  load(link_workload(snippet, code, target));
  const bool simulated = backend_.source().simulated();
  const Counter clock = simulated ? kInstructionCounter : kCycleCounter;
  const auto cost_of = [&](Variant side) {
    // The first run is cold, and either run may take an interrupt.
    const std::uint64_t first = run({side}).counts[clock].value_or(0);
    return std::min(first, run({side}).counts[clock].value_or(0));
  };
  std::uint64_t cost = std::max<std::uint64_t>(cost_of(Variant::Real), 1);
  if (snippet.fake) cost = std::max(cost, cost_of(Variant::Fake));
  const std::uint64_t usual =
      std::max(target.repetitions, backend_.target(Counting::WholeWindow).repetitions);
  return usual * (simulated ? kAffordableSimulatedInstructions : kAffordableCycles) / cost;
}

Measurement SnippetRunner::measurement(Variant variant, std::string name) const {
  return {.name = std::move(name),
          .text = workload_.program(variant).body_text,
          .code = workload_.program(variant).body,
          .repetitions = static_cast<double>(workload_.repetitions()),
          .turns = workload_.iterations,
          .unroll = workload_.unroll};
}

Reading SnippetRunner::run(const RunRequest& request) {
  constexpr int kMostAttempts = 200;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    throw_if_interrupted();
    const Seconds allowed = deadline_.allow_run(workload_.file);
    ++entry_.runs;
    const Reading reading = session_->run(request, allowed);
    if (!reading.disturbed) return reading;
    ++entry_.dropped;
  }
  throw Error(ErrorKind::Refused,
              fmt::format("{} runs in a row were preempted or had their counters overwritten; stop "
                          "other work on that CPU, pick another with --cpu, or lower 'iterations'",
                          kMostAttempts),
              workload_.file);
}

// An interrupt takes time but adds no cycles, so the fastest of a few runs is the clock's rate.
void SnippetRunner::record_clock(const Reading& reading) {
  constexpr std::size_t kRunsAReading = 4;
  const std::optional<std::uint64_t> cycles = reading.counts[kCycleCounter];
  if (!cycles || !reading.time || reading.preempted) return;
  recent_hz_.push_back(static_cast<double>(*cycles) / reading.time->count());
  if (recent_hz_.size() < kRunsAReading) return;
  const double hz = std::round(*std::max_element(recent_hz_.begin(), recent_hz_.end()));
  recent_hz_.clear();
  ClockRate clock = entry_.clock.value_or(ClockRate{.lowest_hz = hz});
  clock.mean_hz += (hz - clock.mean_hz) / static_cast<double>(++clock.readings);
  clock.lowest_hz = std::min(clock.lowest_hz, hz);
  clock.highest_hz = std::max(clock.highest_hz, hz);
  clock.memory_bytes = std::max(clock.memory_bytes, workload_.memory.bytes);
  entry_.clock = clock;
}

Reading SnippetRunner::sample(const RunRequest& request, Counts& counts) {
  const Reading reading = run(request);
  if (reading.preempted) ++entry_.kept_preempted;
  record_clock(reading);
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    const std::optional<std::uint64_t> count = reading.counts[counter];
    if (!count) continue;
    if (counter == kCycleCounter) {
      counts.cycles.push_back(*count);
    } else if (counter == kInstructionCounter) {
      counts.instructions.push_back(*count);
    } else if (const EventId event = request.selection[counter]) {
      const auto counted_on = backend_.chooses_counters() ? std::optional(counter) : std::nullopt;
      counts.samples_of(event, counted_on).push_back(*count);
    }
  }
  return reading;
}

}  // namespace m1pmu

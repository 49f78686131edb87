#include "experiment/runner/snippet_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiment/runner/fingerprint.h"
#include "snippet/input/parameters.h"

namespace m1pmu {
namespace {

// A repetition that costs more than this shortens the run in proportion. On the simulator the cost
// is in instructions, since those and not cycles decide how long a simulation takes.
constexpr std::uint64_t kAffordableCycles = 1000;
constexpr std::uint64_t kAffordableSimulatedInstructions = 80;
// Each fault is charged this many cycles, which limits a run to about 1000 faults. The kernel takes
// microseconds for each, which no counter shows, and a run should end within a time slice.
constexpr std::uint64_t kCyclesChargedForFault = 100 * kAffordableCycles;
// All the turns of a pasted loop are alike, so its simulated run need only be long enough to make
// the filling of the pipeline negligible.
constexpr std::uint64_t kSimulatedLoopInstructions = 20'000;
constexpr std::uint64_t kFewestLoopTurns = 1000;

// If `expect` is below kRareRate, a run is lengthened to hold kWantedEvents events, if it can
// afford that.
constexpr double kRareRate = 0.1;
constexpr double kWantedEvents = 500;
// With fewer than this, one event more or less changes a rate by over 5%.
constexpr double kFewestEvents = 20;

// A rare event lengthens a run, and a slow repetition shortens it. Where the two conflict, the run
// goes over its budget, since a run with too few events would give a wrong answer.
std::uint64_t choose_repetitions(const Snippet& snippet, std::uint64_t usual,
                                 std::uint64_t affordable) {
  const auto repetitions_for = [&](double events) {
    return static_cast<std::uint64_t>(std::max(1.0, std::round(events / snippet.expect)));
  };
  const bool looks_for_event = snippet.fake || snippet.expect < 1;
  const std::uint64_t fewest = looks_for_event ? repetitions_for(kFewestEvents) : 1;
  // Shorten to a whole multiple of `fewest`, so that an event with a fixed period is counted
  // exactly.
  const std::uint64_t shortened = std::max<std::uint64_t>(affordable / fewest, 1) * fewest;
  const bool rare = snippet.expect < kRareRate;
  const std::uint64_t wanted = std::max({usual, fewest, rare ? repetitions_for(kWantedEvents) : 1});
  return affordable < wanted ? shortened : wanted;
}

std::vector<Variant> sides_of(const Snippet& snippet) {
  return snippet.fake ? std::vector{Variant::Real, Variant::Fake} : std::vector{Variant::Real};
}

// Whether two builds of a snippet have the same bodies. A pasted loop that passes a constant limit
// gets a reversed branch in a long run. Its turns before that limit are unlike the rest, and must
// stay a small part of the run, so such a run is not shortened.
bool has_same_bodies(const Snippet& a, const Snippet& b) {
  const auto same = [](const SideSource& one, const SideSource& other) {
    return std::ranges::equal(one.body, other.body, {}, &SourceLine::text, &SourceLine::text);
  };
  return same(a.real, b.real) && (!a.fake || !b.fake || same(*a.fake, *b.fake));
}

// The most windows, of one call each, in a run. Each costs a round trip to the worker, and with
// FollowsData also the writing of new random bytes.
std::uint64_t most_windows(const MemoryPlan& memory, CallHabit habit) {
  constexpr std::uint64_t kMostWindows = 100;
  constexpr std::uint64_t kMostNewBytes = 64 * kMiB;
  return habit == CallHabit::FollowsData
             ? std::min(kMostWindows, kMostNewBytes / (memory.bytes * memory.regions))
             : kMostWindows;
}

// How many requests to screen an id may share one simulated run. A sweep's screening is also its
// warm-up, and code that picks its addresses at random needs about a million instructions to bring
// them into the caches. So the shorter its run, the fewer requests share it. Random calls warm up
// sooner than random loads, as there are far fewer functions than lines of data.
std::uint64_t most_looks(const Workload& workload, Variant variant, const Reading& reading) {
  constexpr std::uint64_t kLooksAtCalls = 6;
  const Program& program = workload.program(variant);
  const bool is_mostly_code =
      program.code.size() * kWordBytes >= std::max(workload.memory.bytes, kMiB);
  constexpr std::uint64_t kMostLooks = 32;
  constexpr std::uint64_t kInstructionsPerLook = 7000;
  if (!program.takes_random_input) return kMostLooks;
  return std::clamp<std::uint64_t>(
      reading.counts[kInstructionCounter].value_or(0) / kInstructionsPerLook,
      is_mostly_code ? kLooksAtCalls : 1, kMostLooks);
}

}  // namespace

Deadline::Deadline(std::optional<Seconds> timeout) : timeout_(timeout) {}

Seconds Deadline::allow_run(const std::string& file, Seconds usual) const {
  const Seconds total = timeout_.value_or(limits::kSnippetTime);
  const Seconds left = total - (std::chrono::steady_clock::now() - start_);
  if (left > Seconds::zero()) return timeout_ ? left : std::min(left, usual);
  throw Error(ErrorKind::Timeout,
              fmt::format("its runs took more than {:g} s in all; lower 'iterations', or raise "
                          "--timeout",
                          total.count()),
              file);
}

SnippetRunner::SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                             const Deadline& deadline, Counting counting)
    : SnippetRunner(context, snippet, entry, deadline, context.backend.target(counting), counting) {
}

SnippetRunner::SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                             const Deadline& deadline, const Target& target, Counting counting)
    : entry_(entry), deadline_(deadline), backend_(context.backend) {
  BuildRequest request = first_request(snippet, context.parameters, target);
  AssembledSnippet code = build(snippet, request);
  entry.ran.fingerprint = fingerprint_of(snippet, code);
  if (code.snippet.real.call) {
    start_calls(snippet, std::move(code), request, context.events, target, counting);
    return;
  }
  if (snippet.options.latency) {
    throw Error(ErrorKind::Usage,
                "--latency keeps the calls of a function apart, and this is no function; in a "
                "snippet, make each repetition depend on the one before",
                snippet.file);
  }
  std::uint64_t affordable = limits::kRepetitions;
  RunLength& fitted = request.length;
  double shortening = 1;
  if (fitted.single) {
    load(link_workload(code, target.window, fitted));
    std::uint64_t cost = 1;
    for (const Variant side : sides_of(snippet)) {
      // Take the cheaper of two runs, since the first is cold and either may take an interrupt.
      const std::uint64_t first = cost_of(run({side}));
      cost = std::max(cost, std::min(first, cost_of(run({side}))));
    }
    affordable = affordable_repetitions(target, cost);
    fitted = {choose_repetitions(snippet, target.repetitions, affordable), target.unroll};
    if (workload_.has_assumed_memory && backend_.source().simulated() &&
        has_same_bodies(code.snippet, plain_snippet(snippet, request))) {
      const auto full = static_cast<double>(fitted.repetitions);
      const std::uint64_t enough = std::max(kFewestLoopTurns, kSimulatedLoopInstructions / cost);
      fitted.repetitions =
          choose_repetitions(snippet, target.repetitions, std::min(affordable, enough));
      shortening = full / static_cast<double>(fitted.repetitions);
    }
    if (code.snippet.fitted) code = build(snippet, request);
  }
  Workload workload = link_workload(code, target.window, fitted);
  workload.has_assumed_length = workload.has_assumed_memory && !snippet.iterations;
  if (shortening > 1) {
    const std::uint64_t crossed =
        workload.memory.bytes - std::min(workload.memory.bytes, workload_.memory.bytes);
    workload.full_run_bytes = static_cast<std::uint64_t>(shortening * static_cast<double>(crossed));
  }
  load(std::move(workload));
  try {
    for (const Variant side : sides_of(snippet)) run({side});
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

AssembledSnippet SnippetRunner::build(const Snippet& snippet, const BuildRequest& request) {
  AssembledSnippet code = build_code(snippet, request);
  const Snippet& plain = code.snippet;
  const CodeNotes& notes = plain.notes;
  entry_.ran.compiler = notes.compiler;
  entry_.ran.memory = notes.memory;
  entry_.ran.repetition =
      notes.repetition.empty() ? std::string(kPlainRepetition) : notes.repetition;
  entry_.ran.warnings = notes.warnings;
  entry_.ran.assumptions = notes.assumptions;
  for (const ObjectCode& side : code.sides) {
    if (side.linked) add_new(entry_.ran.assumptions, side.linked->assumptions);
  }
  if (plain.real.call) {
    entry_.ran.call =
        plain.real.call->text + (plain.fake ? " against " + plain.fake->call.value().text : "");
    typed_call_ = plain.real.call->typed;
  }
  entry_.ran.per = snippet.options.per.value_or("");
  elements_ = count_elements(snippet, request.symbols,
                             plain.real.call ? plain.real.call->length : std::nullopt);
  return code;
}

// Runs only the constructors, and returns their failure, if they have one.
std::optional<Failure> SnippetRunner::constructors_failure() try {
  load(workload_);
  run_window({.call = {.skips_setup = true, .skips_body = true}});
  return std::nullopt;
} catch (const Error& error) {
  if (!is_codes_fault(error)) throw;
  return error.failure();
}

CallHabit SnippetRunner::examine_calls(CallTrial& trial, const AssembledSnippet& code) {
  CallHabit habit = CallHabit::Steady;
  for (const Variant side : sides_of(code.snippet)) {
    try {
      habit = std::max(habit, trial.examine(side));
    } catch (const CallTrial::LaterCallFailed&) {
      habit = std::max(habit, CallHabit::Drifts);
      load(workload_);
    }
    const SideSource& source =
        side == Variant::Real ? code.snippet.real : code.snippet.fake.value();
    const CallOutcome& outcome = trial.first_call(side).call;
    returned_[side] = source.call.value().read_result(outcome.x0, outcome.d0);
  }
  return habit;
}

void SnippetRunner::start_calls(const Snippet& snippet, AssembledSnippet code, BuildRequest request,
                                const EventTable& events, const Target& target, Counting counting) {
  const RunLength single{.single = true};
  load(link_workload(code, target.window, single));
  CallTrial trial([this](const RunRequest& one) { return run_window(one); }, events,
                  workload_.memory.fill == MemoryFill::Random);
  try {
    habit_ = examine_calls(trial, code);
  } catch (const Error& error) {
    // If it is the constructors that fail, try again without them. The function may not need what
    // they set, as in a file that registers its tests.
    const std::optional<Failure> failure =
        is_codes_fault(error) && error.kind() != ErrorKind::Timeout ? constructors_failure()
                                                                    : std::nullopt;
    if (!failure) throw;
    request.runs_constructors = false;
    code = build(snippet, request);
    entry_.ran.warnings.push_back(
        "the file's constructors did not run, so the variables that they set are 0: " +
        failure->message);
    load(link_workload(code, target.window, single));
    habit_ = examine_calls(trial, code);
  }
  const std::vector<Variant> sides = sides_of(snippet);
  std::uint64_t cost = 1;
  for (const Variant side : sides) cost = std::max(cost, cost_of(trial.warm_call(side)));
  const std::uint64_t affordable = affordable_repetitions(target, cost);
  Workload together =
      link_workload(code, target.window,
                    {choose_repetitions(snippet, target.repetitions, affordable), target.unroll});
  const std::uint64_t calls = together.repetitions();
  if (habit_ < CallHabit::Drifts) {
    load(std::move(together));
    for (const Variant side : sides) {
      if (habit_ == CallHabit::Drifts) break;
      habit_ = std::max(habit_, trial.examine_long_run(side, calls, steady_instructions_[side]));
    }
    if (habit_ == CallHabit::Drifts) load(link_workload(code, target.window, single));
  }
  spacing_ = snippet.options.latency       ? CallSpacing::Fenced
             : habit_ >= CallHabit::Drifts ? CallSpacing::Alone
                                           : CallSpacing::Overlapping;
  if (habit_ != CallHabit::Steady) entry_.ran.assumptions.push_back(describe(habit_));
  if (habit_ < CallHabit::Drifts) return;
  // A timeline's run has only one window, since frozen counters cannot go on counting in another.
  if (counting == Counting::WholeWindow) {
    windows_ = std::min(
        calls, choose_repetitions(snippet, calls,
                                  std::min(affordable, most_windows(workload_.memory, habit_))));
  }
  for (const Variant side : sides) run({side});
}

void SnippetRunner::reload() {
  load(workload_);
  run({Variant::Real});
}

void SnippetRunner::load(Workload workload) {
  shared_.clear();
  session_.reset();
  workload_ = std::move(workload);
  add_new(entry_.ran.assumptions, backend_.caveats(workload_));
  // The seed comes from the code and not from its place in the batch, so that a resumed batch gives
  // the same results as an unbroken one. All functions get the same seed, so that two versions of a
  // function see the same data.
  std::uint64_t seed = backend_.source().seed;
  if (!workload_.calls_function) {
    for (const std::uint32_t word : workload_.program(Variant::Real).body)
      seed = Random(seed ^ word).next();
  }
  session_ = backend_.load(workload_, seed);
}

std::uint64_t SnippetRunner::cost_of(const Reading& reading) const {
  return reading.counts[backend_.source().simulated() ? kInstructionCounter : kCycleCounter]
             .value_or(0) +
         reading.handled_faults * kCyclesChargedForFault;
}

// How many repetitions of that cost fit the budget of a run.
std::uint64_t SnippetRunner::affordable_repetitions(const Target& target,
                                                    std::uint64_t cost) const {
  const std::uint64_t usual =
      std::max(target.repetitions, backend_.target(Counting::WholeWindow).repetitions);
  return usual *
         (backend_.source().simulated() ? kAffordableSimulatedInstructions : kAffordableCycles) /
         cost;
}

Measurement SnippetRunner::measurement(Variant variant, std::string name) const {
  return {.name = std::move(name),
          .text = workload_.program(variant).body_text,
          .code = workload_.program(variant).body,
          .repetitions = static_cast<double>(workload_.repetitions() * windows_),
          .turns = workload_.iterations,
          .unroll = workload_.unroll * windows_,
          .returned = returned_.contains(variant) ? returned_.at(variant) : "",
          .spacing = spacing_,
          .elements = elements_};
}

Reading SnippetRunner::run(const RunRequest& request) {
  const std::optional<Reading> shared = read_shared(request, SharedRun::Use::Look);
  return shared ? *shared : run_anew(request, SharedRun::Use::Look);
}

// A shared reading is tallied as a run, since on hardware it would take one.
std::optional<Reading> SnippetRunner::read_shared(const RunRequest& request, SharedRun::Use use) {
  std::optional<Reading> reading = shared_[request.variant].read(request, use);
  if (reading) ++entry_.tally.runs;
  return reading;
}

Reading SnippetRunner::run_anew(const RunRequest& request, SharedRun::Use use) {
  std::vector<Recount> windows;
  Reading reading;
  if (habit_ >= CallHabit::Drifts) {
    reading = run_calls_alone(request, windows);
  } else {
    reading = workload_.calls_function ? run_calls_together(request) : run_window(request);
    windows.push_back(session_->recount());
  }
  const std::uint64_t readings = use == SharedRun::Use::Look
                                     ? most_looks(workload_, request.variant, reading)
                                     : std::numeric_limits<std::uint64_t>::max();
  shared_[request.variant] = {request, use, std::move(windows), readings};
  return reading;
}

// One run of calls in a row. A function that seemed steady may change its work only after many
// runs, as when a buffer fills. Such a run is taken again, with the memory restored to the user's
// input.
Reading SnippetRunner::run_calls_together(RunRequest request) {
  if (request.variant > Variant::Fake) return run_window(request);
  try {
    const Reading reading = run_window(request);
    const std::optional<std::uint64_t> expected = steady_instructions_[request.variant];
    const std::optional<std::uint64_t> counted = reading.counts[kInstructionCounter];
    if (!expected || !counted || request.freeze_after || is_same_count(*expected, *counted))
      return reading;
  } catch (const Error& error) {
    if (!is_codes_fault(error)) throw;
    load(workload_);
  }
  request.call.restores = 0;
  if (tracer_) tracer_ = session_->trace(traced_size_);
  return run_window(request);
}

Reading SnippetRunner::run_calls_alone(RunRequest request, std::vector<Recount>& windows) {
  const std::uint64_t runs = entry_.tally.runs;
  std::vector<Reading> readings;
  for (std::uint64_t window = 0; window < windows_; ++window) {
    request.call.restores = habit_ == CallHabit::FollowsData ? next_data_++ : 0;
    readings.push_back(run_window(request));
    windows.push_back(session_->recount());
  }
  entry_.tally.runs = runs + 1;
  return sum_of_windows(readings);
}

Reading SnippetRunner::run_window(const RunRequest& request) {
  constexpr int kMostAttempts = 200;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    throw_if_interrupted();
    // A traced run may take longer. Tracing is slow, and this code has already shown that it ends.
    const Seconds allowed =
        deadline_.allow_run(workload_.file, tracer_ ? limits::kSnippetTime : limits::kRunTime);
    ++entry_.tally.runs;
    const Reading reading = session_->run(request, allowed);
    if (!reading.disturbed) return reading;
    ++entry_.tally.dropped;
  }
  throw Error(ErrorKind::Refused,
              fmt::format("{} runs in a row were preempted or had their counters overwritten; stop "
                          "other work on that CPU, pick another with --cpu, or lower 'iterations'",
                          kMostAttempts),
              workload_.file);
}

// Records the clock rate, as cycles divided by time. An interrupt takes time but adds no counted
// cycles, so each reading is the highest rate of a few runs in a row.
void SnippetRunner::record_clock(const Reading& reading) {
  constexpr std::size_t kRunsPerClockReading = 4;
  const std::optional<std::uint64_t> cycles = reading.counts[kCycleCounter];
  if (!cycles || !reading.time || reading.preempted) return;
  recent_hz_.push_back(static_cast<double>(*cycles) / reading.time->count());
  if (recent_hz_.size() < kRunsPerClockReading) return;
  const double hz = std::round(*std::max_element(recent_hz_.begin(), recent_hz_.end()));
  recent_hz_.clear();
  ClockRate clock = entry_.tally.clock.value_or(ClockRate{.lowest_hz = hz});
  clock.mean_hz += (hz - clock.mean_hz) / static_cast<double>(++clock.readings);
  clock.lowest_hz = std::min(clock.lowest_hz, hz);
  clock.highest_hz = std::max(clock.highest_hz, hz);
  clock.memory_bytes = std::max(clock.memory_bytes, workload_.memory.bytes);
  entry_.tally.clock = clock;
}

// The tally is restored afterwards, since it describes the runs behind the counts, and this is not
// one of them.
std::shared_ptr<RunTracer> SnippetRunner::trace(const Counts& usual) {
  const RunTally tally = entry_.tally;
  traced_size_ = {windows_, usual.instructions.back(), usual.cycles.back()};
  tracer_ = session_->trace(traced_size_);
  run_anew({Variant::Real}, SharedRun::Use::Sample);
  entry_.tally = tally;
  return std::exchange(tracer_, nullptr);
}

Reading SnippetRunner::sample(const RunRequest& request, Counts& counts) {
  const std::optional<Reading> shared = read_shared(request, SharedRun::Use::Sample);
  const Reading reading = shared ? *shared : run_anew(request, SharedRun::Use::Sample);
  if (reading.preempted) ++entry_.tally.kept_preempted;
  record_clock(reading);
  // Skip the fixed counters of a shared run. Its cycles and instructions have been recorded
  // already, and duplicates would make their intervals too narrow.
  for (Counter counter = shared ? kFirstProgrammable : 0; counter < kCounterCount; ++counter) {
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

#include "experiment/table/test_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "chip/planner.h"
#include "experiment/measure/measure.h"
#include "isa/words.h"

namespace m1pmu {
namespace {

// The median of this many runs is not moved by an interrupt or two.
constexpr int kTimedRuns = 7;
constexpr int kCountedRuns = 3;

bool repeats_exactly(const Source& source) {
  return source.simulated() && !source.machine.contains("noise");
}

Measurement measurement_of_test(const InstructionTest& test, const Workload& workload) {
  Measurement measurement = describe_test(test);
  measurement.code = workload.program(Variant::Real).body;
  measurement.repetitions = static_cast<double>(workload.repetitions());
  measurement.unroll = workload.unroll;
  if (workload.iterations > 1) {
    measurement.loop = "non-fused SUB/CBNZ";
    measurement.turns = workload.iterations;
  }
  return measurement;
}

// The predictor takes a few runs to learn where a loop ends. A latency test needs no such warm-up,
// since its chain hides that mispredict.
void warm_up_test(SnippetRunner& runner, const InstructionTest& test) {
  constexpr int kRunsToLearnALoop = 3;
  const bool exposed = !test.purpose.is_chain() && runner.workload().iterations > 1;
  for (int run = 0; run < (exposed ? kRunsToLearnALoop : 1); ++run) runner.run({Variant::Real});
}

}  // namespace

Measurement describe_test(const InstructionTest& test) {
  return {.text = fmt::format("{}", fmt::join(test.body, "\n")),
          .title = test.title(),
          .setup = fmt::format("{}", fmt::join(test.setup, "\n")),
          .copies = test.copies,
          .purpose = test.purpose};
}

Failure failure_of_test(const Error& error, const Words& code) {
  Failure failure{
      .kind = error.kind(), .message = error.failure().message, .fault = error.failure().fault};
  if (failure.fault != FaultKind::IllegalInstruction) return failure;
  const bool streams = std::ranges::any_of(code, is_sme) || std::ranges::any_of(code, is_sve);
  failure.message =
      fmt::format("this core lacks it, or {}",
                  streams ? "has it only in streaming mode" : "keeps it from user code");
  return failure;
}

TestRunner::TestRunner(const RunContext& context)
    : context_(context),
      target_(context.backend.target(Counting::WholeWindow)),
      length_(context.backend.source().simulated() ? kSimulatedTestLength : kHardwareTestLength),
      timed_runs_(repeats_exactly(context.backend.source()) ? 1 : kTimedRuns),
      counted_runs_(repeats_exactly(context.backend.source()) ? 1 : kCountedRuns) {}

Measurement TestRunner::time(const InstructionTest& test, Entry& entry,
                             const std::optional<TestLength>& length) {
  SnippetRunner runner(context_, build_test(test, length.value_or(length_), words_, target_), entry,
                       Deadline(context_.timeout));
  warm_up_test(runner, test);
  Measurement measurement = measurement_of_test(test, runner.workload());
  for (int run = 0; run < timed_runs_; ++run) runner.sample({Variant::Real}, measurement.counts);
  return measurement;
}

Measurement TestRunner::count(const InstructionTest& test, std::vector<Event>& events,
                              Entry& entry) {
  SnippetRunner runner(context_, build_test(test, length_, words_, target_), entry,
                       Deadline(context_.timeout));
  warm_up_test(runner, test);
  events = find_counters(runner, events);
  const std::vector<Pass> passes = plan_passes(events);
  const auto count_variant = [&](Variant variant, Counts& counts) {
    for (int run = 0; run < counted_runs_; ++run) {
      for (const Pass& pass : passes) runner.sample({variant, selection_of(pass)}, counts);
    }
    for (auto runs = std::ssize(counts.cycles); runs < timed_runs_; ++runs) {
      runner.sample({variant}, counts);
    }
  };
  Measurement measurement = measurement_of_test(test, runner.workload());
  count_variant(Variant::Real, measurement.counts);
  if (entry.harness.cycles.empty()) {
    runner.run({Variant::Bare});
    count_variant(Variant::Bare, entry.harness);
  }
  return measurement;
}

}  // namespace m1pmu

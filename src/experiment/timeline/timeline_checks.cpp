#include <fmt/format.h>

#include <array>
#include <cmath>

#include "analysis/curves/timeline.h"
#include "analysis/rates/statistics.h"
#include "base/text.h"
#include "experiment/timeline/timeline.h"

namespace m1pmu {
namespace {

// A dependent chain, so that it takes 30,000 cycles or more on any core.
constexpr std::string_view kFreezeTestSnippet = R"(// The self-test of timeline.
//@ unroll 100
//@ iterations 300
    add x0, x0, #1
)";
constexpr double kFreezeTestInstructions = 30'000;
constexpr std::array<std::uint64_t, 3> kFreezeTestCycles{500, 2000, 6000};
constexpr int kFreezeTestSamples = 5;
// If the counters stop further than this from the overflow, the timeline would be distorted.
constexpr double kFreezeSlackCycles = 200;

// What the counters read in several runs with the same overflow.
struct FrozenCounts {
  std::vector<double> cycles;  // on a programmable counter
  std::vector<double> instructions;
};

FrozenCounts run_until(SnippetRunner& runner, EventId clock, std::uint64_t cycles) {
  RunRequest request{.freeze_after = cycles};
  request.selection[kFirstProgrammable] = clock;
  FrozenCounts counts;
  for (int sample = 0; sample < kFreezeTestSamples; ++sample) {
    const Reading reading = runner.run(request);
    counts.cycles.push_back(static_cast<double>(reading.counts[kFirstProgrammable].value_or(0)));
    counts.instructions.push_back(
        static_cast<double>(reading.counts[kInstructionCounter].value_or(0)));
  }
  return counts;
}

Error unknown_part_error() {
  return {ErrorKind::Usage,
          "a timeline needs the overflow bit and the id of the cycle event, and this part is in no "
          "table. `m1pmu measure` gives totals."};
}

}  // namespace

std::vector<std::int64_t> parse_timeline_cycles(const std::string& range) {
  try {
    std::vector<std::int64_t> cycles = expand_range(range, {});
    if (cycles.front() < 0 || cycles.back() >= kWholeRun) {
      throw Error(ErrorKind::Usage,
                  fmt::format("the range {} is not within 0:{}", quote(range), kWholeRun - 1));
    }
    // Nothing has happened by cycle 0, and no counter can be preloaded for it.
    std::erase(cycles, 0);
    return cycles;
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, "--cycles: " + error.failure().message);
  }
}

BackendKind choose_timeline_backend(BackendKind asked, const Topology& machine, bool experimental) {
  if (asked == BackendKind::Perf) {
    throw Error(ErrorKind::Usage,
                "perf cannot freeze the counters; a timeline needs --backend native or sim");
  }
  if (asked == BackendKind::Sim || (asked == BackendKind::Auto && !machine.apple_silicon()))
    return asked;
  if (machine.chip_name() == unknown_chip().name) throw unknown_part_error();
  if (experimental) return BackendKind::Native;
  throw Error(ErrorKind::Usage,
              "nobody is known to have tried freezing the counters on Apple silicon, and it could "
              "hang the machine. Save your work and add --experimental, or use --backend sim");
}

std::optional<Failure> test_freeze(const RunContext& context) {
  const EventId clock = context.events.cycles().id;
  if (!clock) throw unknown_part_error();
  Entry runs;
  const Snippet snippet =
      parse_plain_snippet({"self-test", "self-test", std::string(kFreezeTestSnippet)});
  SnippetRunner runner({context.backend, context.events}, snippet, runs, Deadline(std::nullopt),
                       Counting::UntilOverflow);

  for (const std::uint64_t overflow : kFreezeTestCycles) {
    const auto [cycles, instructions] = run_until(runner, clock, overflow);
    const auto due = static_cast<double>(overflow);
    if (std::abs(median(cycles) - due) <= kFreezeSlackCycles &&
        median(instructions) <= kFreezeTestInstructions / 2) {
      continue;
    }
    // The chain retires one instruction a cycle, and noise hardly affects that count. So blame the
    // PMU, and not noise, only if in every run the instructions went past the overflow or the
    // cycles went far past it.
    const bool ran_on = quantile(instructions, 0) > due + kFreezeSlackCycles ||
                        quantile(cycles, 0) > kFreezeTestInstructions / 2;
    return Failure{
        ErrorKind::Refused,
        fmt::format(
            "the self-test failed, so no timeline is drawn: with an overflow after {} cycles, a "
            "second cycle counter read {:.0f}, and {:.0f} of {:.0f} instructions were counted. {}",
            overflow, median(cycles), median(instructions), kFreezeTestInstructions,
            ran_on ? "This PMU does not freeze on overflow as a timeline needs; `m1pmu measure` "
                     "gives totals."
                   : "The counts are too noisy to tell whether this PMU freezes in time; stop "
                     "other work, or pick another CPU with --cpu.")};
  }
  return std::nullopt;
}

}  // namespace m1pmu

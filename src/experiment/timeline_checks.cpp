#include <fmt/format.h>

#include <array>
#include <cmath>

#include "analysis/statistics.h"
#include "analysis/timeline.h"
#include "base/text.h"
#include "experiment/timeline.h"

namespace m1pmu {
namespace {

// A dependent chain, so that it takes 30,000 cycles or more on any core.
constexpr std::string_view kFreezeTestSnippet = R"(// The self-test of timeline.
//@ unroll 100
//@ iterations 300
    add x0, x0, #1
)";
constexpr std::array<std::uint64_t, 3> kFreezeTestCycles{500, 2000, 6000};
constexpr int kFreezeTestSamples = 5;
// Any later, and the end of a plateau would say more of the delay than of the code.
constexpr double kFreezeSlack = 200;

struct Stopped {
  double clock;
  double instructions;
};

Stopped run_until(Rig& rig, EventId clock, std::uint64_t cycles) {
  RunRequest request{.freeze_after = cycles};
  request.selection[kFirstProgrammable] = clock;
  std::vector<double> clocks;
  std::vector<double> instructions;
  for (int sample = 0; sample < kFreezeTestSamples; ++sample) {
    const Reading reading = rig.run(request);
    clocks.push_back(static_cast<double>(reading.counts[kFirstProgrammable].value_or(0)));
    instructions.push_back(static_cast<double>(reading.counts[kInstructionCounter].value_or(0)));
  }
  return {median(clocks), median(instructions)};
}

Failure failed_freeze_test(const std::string& seen) {
  return {ErrorKind::Refused,
          fmt::format("the self-test failed, so no timeline is drawn: {}. This PMU does not freeze "
                      "on overflow as a timeline needs; `m1pmu measure` gives totals.",
                      seen)};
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

std::optional<Failure> test_freeze(const Lab& lab) {
  const EventId clock = lab.events.cycles().id;
  if (!clock) throw unknown_part_error();
  Entry runs;
  const Snippet snippet =
      parse_snippet({"self-test", "self-test", std::string(kFreezeTestSnippet)});
  Rig rig({lab.backend, lab.events}, snippet, runs, Deadline(std::nullopt),
          Counting::UntilOverflow);

  const Stopped whole = run_until(rig, clock, kWholeRun);
  for (const std::uint64_t cycles : kFreezeTestCycles) {
    const Stopped stopped = run_until(rig, clock, cycles);
    if (std::abs(stopped.clock - static_cast<double>(cycles)) > kFreezeSlack) {
      return failed_freeze_test(fmt::format(
          "with an overflow after {} cycles, a second cycle counter read {:.0f}, and without one "
          "{:.0f}",
          cycles, stopped.clock, whole.clock));
    }
    if (stopped.instructions > whole.instructions / 2) {
      return failed_freeze_test(fmt::format(
          "with an overflow after {} cycles of {:.0f}, the cycles stopped but {:.0f} of {:.0f} "
          "instructions were counted",
          cycles, whole.clock, stopped.instructions, whole.instructions));
    }
  }
  return std::nullopt;
}

}  // namespace m1pmu

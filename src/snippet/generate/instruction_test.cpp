#include "snippet/generate/instruction_test.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "snippet/image/screening.h"

namespace m1pmu {
namespace {

struct TestLoop {
  std::uint64_t unroll;
  std::uint64_t iterations;
};

TestLoop loop_of(const InstructionTest& test, const TestLength& length) {
  const auto repetitions_for = [&](std::uint64_t copies) {
    return std::clamp<std::uint64_t>(copies / test.copies / test.shortening, 1,
                                     test.most_repetitions);
  };
  // A test of uops has no loop, since the loop's instructions would be counted too.
  if (test.purpose.counts_uops()) return {repetitions_for(length.uops), 1};
  const std::uint64_t repetitions =
      repetitions_for(test.purpose.is_chain() ? length.latency : length.throughput);
  // The loop's instructions run in parallel with a dependency chain and add no time, so a latency
  // test needs less unrolling.
  constexpr std::uint64_t kChainedInstructions = 100;
  const std::uint64_t room =
      test.purpose.is_chain() ? kChainedInstructions : length.loop_instructions;
  const std::uint64_t unroll =
      std::clamp<std::uint64_t>(room / test.shortening / test.body.size(), 1, repetitions);
  return {unroll, repetitions / unroll};
}

std::string role_text(const TestPurpose& purpose) {
  const Mix& mix = purpose.mix;
  switch (purpose.role) {
    case TestRole::Uops:
      return "uops";
    case TestRole::HelperUops:
      return "uops helpers";
    case TestRole::Latency:
      return fmt::format("Latency {}->{}", purpose.output.operand, purpose.input.operand);
    case TestRole::HelperLatency:
      return "helper";
    case TestRole::Throughput:
      return "throughput";
    case TestRole::Apart:
    case TestRole::Together:
    case TestRole::LeftOut:
    case TestRole::Lighter:
      return fmt::format("{}, among {} {} fillers",
                         kTestRoleNames.at(static_cast<int>(purpose.role)), mix.blocker_copies,
                         mix.blocker);
    case TestRole::Mix:
      break;
  }
  if (mix.copies == 0) return fmt::format("pipes: {} {}", mix.blocker_copies, mix.blocker);
  return fmt::format("pipes: {} {} with {} {}", mix.copies,
                     mix.subject.empty() ? "form" : mix.subject, mix.blocker_copies, mix.blocker);
}

}  // namespace

std::string InstructionTest::title() const {
  std::string title = role_text(purpose);
  if (purpose.round_trip) title += " roundtrip";
  for (const std::string& note : {purpose.note(), remark}) {
    if (!note.empty()) title += fmt::format(" ({})", note);
  }
  if (purpose.role == TestRole::Latency) {
    title += fmt::format(": {} to {}", purpose.input.name, purpose.output.name);
  }
  return title;
}

std::string snippet_text(const InstructionTest& test, const TestLength& length,
                         const std::string& instruction) {
  const TestLoop loop = loop_of(test, length);
  std::string text = fmt::format("// {}: {}.\n", instruction, test.title());
  if (test.copies > 1) text += fmt::format("// A repetition has {} copies.\n", test.copies);
  if (!test.helpers.empty()) {
    text += fmt::format("// Subtract the latency of {} from the chain's.\n",
                        count_of(test.helpers.size(), "helper"));
  }
  text += fmt::format("//@ unroll {}\n//@ iterations {}\n", loop.unroll, loop.iterations);
  if (test.memory_bytes != 0) {
    text += fmt::format("//@ memory {}KiB{}\n", (test.memory_bytes + kKiB - 1) / kKiB,
                        test.random_memory ? " random" : "");
  }
  if (!test.setup.empty()) text += "//@ setup\n";
  for (const std::string& line : test.setup) text += fmt::format("    {}\n", line);
  text += "//@ real\n";
  for (const std::string& line : test.body) text += fmt::format("    {}\n", line);
  return text;
}

Workload build_test(const InstructionTest& test, const TestLength& length, WordCache& words,
                    const Target& target) {
  AssembledSnippet code{
      parse_plain_snippet({test.title(), {}, snippet_text(test, length, "A test")})};
  ObjectCode& real = code.sides.front();
  real[Piece::Body].words = words.words_of(test.body);
  real[Piece::Setup].words = words.words_of(test.setup);
  refuse_unsafe_code(real, {});
  return link_workload(code, target.window, {});
}

}  // namespace m1pmu

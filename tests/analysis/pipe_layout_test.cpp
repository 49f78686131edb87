// The search for pipes, on cores that share out their uops perfectly.
#include "analysis/instructions/pipe_layout.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <set>

#include "analysis/instructions/blockers.h"
#include "analysis/instructions/pipe_usage.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct IdealCore {
  double front_end = 10;
  std::map<std::string, PipeSet> pipes;  // by mnemonic; "" is the form
  int mixes = 0;

  TimeMix timer() {
    return [this](const Mix& mix) -> std::optional<MixTiming> {
      ++mixes;
      const auto work = [](const std::string& name, unsigned copies) {
        return copies * (name == blocker_name(kDoubleBlocker) ? 2.0 : 1.0);
      };
      double cycles = (mix.copies + mix.blocker_copies) / front_end;
      if (mix.blocker == kFrontEndProbe) return MixTiming{mix, cycles};
      if (!pipes.contains(mix.blocker)) return std::nullopt;
      const PipeSet own = mix.copies == 0 ? 0 : pipes.at(mix.subject);
      const PipeSet other = pipes.at(mix.blocker);
      const double own_work = work(mix.subject, mix.copies);
      const double other_work = work(mix.blocker, mix.blocker_copies);
      cycles = std::max({cycles, own_work / std::max(1, std::popcount(own)),
                         other_work / std::popcount(other),
                         (own_work + other_work) / std::popcount(own | other)});
      return MixTiming{mix, cycles};
    };
  }
};

// Each candidate gets any few of its unit's pipes, and add has all of the integer ones.
IdealCore random_core(std::mt19937& random) {
  const auto some_of = [&](unsigned first, unsigned count, unsigned most) {
    PipeSet set = 0;
    for (unsigned left = 1 + random() % most; left > 0; --left)
      set |= 1U << (first + random() % count);
    return set;
  };
  const unsigned integer_pipes = 4 + random() % 7;
  IdealCore core;
  for (const BlockerCandidate& one : blocker_candidates()) {
    using Unit = BlockerCandidate::Unit;
    core.pipes[blocker_name(one.text)] = one.unit == Unit::Integer  ? some_of(0, integer_pipes, 4)
                                         : one.unit == Unit::Memory ? some_of(10, 4, 3)
                                                                    : some_of(14, 4, 4);
  }
  core.pipes["add"] = core.pipes[blocker_name(kDoubleBlocker)] = (1U << integer_pipes) - 1;
  return core;
}

TEST(PipeLayout, HasEverySetOfARandomCoreWithItsOverlaps) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    IdealCore core = random_core(random);
    const PipeLayout layout = find_pipe_layout(core.timer());
    std::set<PipeSet> sets;
    for (const auto& [name, set] : core.pipes) sets.insert(set);
    EXPECT_EQ(layout.blockers.size(), sets.size()) << seed << testing::PrintToString(layout.doubts);
    for (const Blocker& a : layout.blockers) {
      for (const Blocker& b : layout.blockers) {
        EXPECT_EQ(std::popcount(a.pipes & b.pipes),
                  std::popcount(core.pipes.at(a.name) & core.pipes.at(b.name)))
            << seed << ": " << a.name << " and " << b.name;
      }
    }
  }
}

TEST(PipeLayout, SaysWhenPairsLeaveTheNumberingOpen) {
  IdealCore core{.pipes = {{"add", 0b111111}, {"cmp", 0b0011}, {"mul", 0b0110}, {"madd", 0b1010}}};
  EXPECT_THAT(find_pipe_layout(core.timer()).doubts, ElementsAre(HasSubstr("three blockers")));
}

TEST(PipeLayout, AsksOnlyWhatEarlierMixesLeaveOpen) {
  IdealCore core{.pipes = {{"add", 0b1111}, {"cmp", 0b1100}, {"mrs", 0b1000}, {"cbz", 0b1000}}};
  EXPECT_EQ(find_pipe_layout(core.timer()).blockers.size(), 3U);
  // The nop, each candidate alone, and one mix for each after the first.
  EXPECT_EQ(core.mixes, 1 + std::ssize(blocker_candidates()) + 3);
}

TEST(PipeUsage, AUopOnThePipesThatTwoSetsShareIsOneUop) {
  IdealCore core{
      .pipes = {{"add", 0b111111}, {"cmp", 0b000111}, {"mul", 0b001100}, {"", 0b000100}}};
  const PipeLayout layout = find_pipe_layout(core.timer());
  const Entry form{.measurements = {{.repetitions = 1000,
                                     .counts = {.cycles = {1000}},
                                     .copies = 1,
                                     .purpose = TestPurpose{.role = TestRole::Throughput}}}};
  const PipeUsage usage = find_pipe_usage(layout, form, core.timer()).value();
  ASSERT_EQ(usage.uses.size(), 1U);
  EXPECT_EQ(usage.all(), layout.blockers.at(1).pipes & layout.blockers.at(2).pipes);
  EXPECT_EQ(usage.doubt, "");
}

}  // namespace
}  // namespace m1pmu

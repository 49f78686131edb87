// The pipes that `table` finds, against the simulator's own and against applecpu's guesses. With
// M1PMU_EVERY_FORM=1 it runs every form and page, and not a sample.
#include <gmock/gmock.h>

#include <bit>
#include <cstdlib>
#include <iostream>
#include <regex>
#include <set>

#include "analysis/instructions/instruction_table.h"
#include "recording/file.h"
#include "render/instructions/figures.h"
#include "sim/machine/sim.h"
#include "sim/model/prepared.h"
#include "snippet/generate/catalogue.h"
#include "snippet/generate/word_cache.h"
#include "support/cores.h"
#include "support/corpus.h"
#include "support/published_table.h"
#include "support/simulated_table.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

// An instruction that holds one of a set of pipes, in some numbering of them.
struct ExpectedPipes {
  PipeSet pipes;
  int cycles;
};
using PipeExpectations = std::map<std::string, ExpectedPipes>;

// Of the forms that expect one use, up to a few of each kind.
PipeExpectations some_of(const PipeExpectations& all) {
  if (std::getenv("M1PMU_EVERY_FORM") != nullptr) return all;
  std::map<std::pair<PipeSet, int>, std::vector<std::string>> kinds;
  for (const auto& [form, use] : all) kinds[{use.pipes, use.cycles}].push_back(form);
  PipeExpectations some;
  for (const auto& [kind, forms] : kinds) {
    const std::size_t step = std::max<std::size_t>(5, forms.size() / 4);
    for (std::size_t i = 0; i < forms.size(); i += step) some[forms[i]] = all.at(forms[i]);
  }
  return some;
}

PipeExpectations simulated_pipes(const CoreConfig& core) {
  WordCache words;
  words.learn(catalogue_forms());
  PipeExpectations all;
  for (const std::string& form : catalogue_forms()) {
    const Prepared prepared = prepare(core.costs, decode(words.word_of(form).value()));
    if (prepared.uops.size() != 1 || prepared.retired_uops != 1) continue;
    const UopCost& cost = prepared.uops[0].cost;
    all[form] = {cost.pipes, cost.busy};
  }
  return all;
}

struct PipeScore {
  double share = 0;           // of the forms that ran, those with the expected pipes
  std::size_t lost_sets = 0;  // expected sets that nothing found stands for
};

// The two sides number their pipes differently. So each expected set stands for the set that most
// of its forms were given, if that has the same size and the same overlaps with the commoner sets.
std::map<PipeSet, PipeSet> match_pipe_sets(const InstructionTable& table,
                                           const PipeExpectations& expected) {
  std::map<std::pair<PipeSet, PipeSet>, int> votes;
  for (const InstructionRow& row : table.rows) {
    if (row.pipes) ++votes[{expected.at(row.entry->name).pipes, row.pipes->all()}];
  }
  std::multimap<int, std::pair<PipeSet, PipeSet>, std::greater<>> commonest;
  for (const auto& [sets, count] : votes) commonest.emplace(count, sets);
  std::map<PipeSet, PipeSet> found_for;
  for (const auto& vote : commonest) {
    const std::pair<PipeSet, PipeSet> sets = vote.second;
    const auto fits = [&](const auto& other) {
      return std::popcount(sets.first & other.first) == std::popcount(sets.second & other.second);
    };
    if (fits(sets) && std::ranges::all_of(found_for, fits)) found_for.insert(sets);
  }
  return found_for;
}

PipeScore score_pipes(const BackendOptions& options, const CoreConfig& core,
                      const PipeExpectations& expected) {
  std::vector<std::string> forms;
  for (const auto& [form, use] : expected) forms.push_back(form);
  const SimulatedTableRun run(options, core, forms);
  const std::map<PipeSet, PipeSet> found_for = match_pipe_sets(run.table, expected);
  std::set<PipeSet> lost;
  double ran = 0;
  double right = 0;
  std::string wrong;
  for (const InstructionRow& row : run.table.rows) {
    if (row.entry->failure) continue;
    ++ran;
    const ExpectedPipes& use = expected.at(row.entry->name);
    if (!found_for.contains(use.pipes)) lost.insert(use.pipes);
    if (!lost.contains(use.pipes) && row.pipes && row.pipes->uses.size() == 1 &&
        row.pipes->all() == found_for.at(use.pipes) && row.pipes->uses[0].cycles == use.cycles) {
      ++right;
    } else {
      wrong += row.entry->name + ": " + format_pipes(row.pipes) + '\n';
    }
  }
  std::cout << right << " of " << ran << " forms have the expected pipes; these do not:\n" << wrong;
  EXPECT_GE(ran, 0.7 * static_cast<double>(forms.size()));
  return {right / ran, lost.size()};
}

void expect_simulated_pipes(const BackendOptions& options, const CoreConfig& core) {
  const PipeScore score = score_pipes(options, core, some_of(simulated_pipes(core)));
  EXPECT_GE(score.share, 0.9);
  EXPECT_EQ(score.lost_sets, 0U);
}

class PipesOfACore : public ::testing::TestWithParam<CoreType> {
 protected:
  BackendOptions options_{.core = GetParam()};
  CoreConfig core_ = simulated_core(options_);
};

TEST_P(PipesOfACore, AreTheSimulators) { expect_simulated_pipes(options_, core_); }

TEST_P(PipesOfACore, AreThoseThatApplecpuGuessed) {
  SKIP_WITHOUT_CORPUS();
  const std::string name(find_chip("m1").core_name(GetParam()));
  const auto published = published_table(name);
  // "u5", "u1/2" and "2*u1-6", but no list of them.
  const std::regex one_use(R"((?:(\d)\*)?u(\d+)(?:[-/](\d+))?)");
  PipeExpectations expected;
  for (const Recording& part : read_recording(applecpu_recording()).parts) {
    if (part.source.core != name) continue;
    for (const InstructionRow& row : analyze_instructions(part, EventTable(unknown_chip())).rows) {
      std::smatch units;
      if (!std::regex_match(published.at(row.entry->name).at("units"), units, one_use)) continue;
      // He names the units of one class of uop, and the page may have more than one instruction.
      const PublishedRow& theirs = published.at(row.entry->name);
      const int classes =
          (theirs.at("int") != "-") + (theirs.at("mem") != "-") + (theirs.at("fp") != "-");
      if (classes != 1 || row.instruction.find(';') != std::string::npos) continue;
      const int last = std::stoi(units[units[3].matched ? 3 : 2]);
      const PipeSet pipes = (PipeSet{2} << last) - (PipeSet{1} << std::stoi(units[2]));
      // The real throughput says for how long the instruction holds one of them.
      const double cycles = row.throughput.value().cycles * std::popcount(pipes);
      expected[row.instruction] = {pipes, static_cast<int>(std::lround(cycles))};
    }
  }
  // The sample favours rare kinds, such as system registers, which the simulator lumps together.
  EXPECT_GE(score_pipes(options_, core_, some_of(expected)).share, 0.75);
}

INSTANTIATE_TEST_SUITE_P(Pipes, PipesOfACore,
                         ::testing::Values(CoreType::Performance, CoreType::Efficiency));

TEST(Pipes, FollowWhenTheSimulatorsMove) {
  expect_simulated_pipes({}, core_named("firestorm",
                                        "pipes alu=i1-5 flags=i2-5 branch=i5 multiply=i1-3\n"
                                        "pipes divide=i1 complex=i2-3 load=m1-2 store=m3-4\n"
                                        "pipes simd=v2-4 simd_complex=v2"));
}

// The catalogue has too many forms to run on each of these cores.
std::vector<std::string> pipes_on(const CoreConfig& core, const std::vector<std::string>& forms) {
  std::vector<std::string> cells;
  const SimulatedTableRun run({}, core, forms);
  for (const InstructionRow& row : run.table.rows) cells.push_back(format_pipes(row.pipes));
  return cells;
}

TEST(Pipes, AreFoundWhereTheFrontEndCannotFillThem) {
  const CoreConfig core = core_named("firestorm",
                                     "mapper width=10\n"
                                     "pipes alu=i1-10 flags=i6-10 branch=i9-10 multiply=i4-6\n"
                                     "pipes divide=i1-2 complex=i4 insert=i7\n"
                                     "multiply_add pipes=multiply\n"
                                     "bitfield_insert pipes=insert");
  EXPECT_THAT(pipes_on(core, {"add x0, x1, x2", "madd x0, x1, x2, x3", "crc32b w0, w1, w2",
                              "bfxil x0, x1, #1, #2", "sdiv x0, x1, x2"}),
              ::testing::ElementsAre("u1-10", "u4-5/8", "u4", "u9", "2*u2-3"));
}

TEST(Pipes, AreThoseOfTheFormAndNotOfWhatRunsBesideIt) {
  EXPECT_THAT(pipes_on(firestorm(), {"autia x0, x1", "b.eq .+4", "swpal x0, x1, [x6]"}),
              ::testing::ElementsAre("u2", "u4-5", "u7-9?, u9-10?"));
}

TEST(Pipes, SayWhatTheTimingsDoNotSettle) {
  const SimulatedTableRun run({.noise = 1}, firestorm(),
                              {"ldr x0, [x6], #8", "nop", "dsb sy", "isb", "fcmp s0, s1"});
  const std::vector<InstructionRow>& rows = run.table.rows;
  EXPECT_EQ(format_pipes(rows.at(0).pipes), "u1-6?, u7-9");
  EXPECT_THAT(rows.at(0).pipes.value().doubt, HasSubstr("does not fill the pipes of add"));
  EXPECT_EQ(format_pipes(rows.at(1).pipes), "none");
  EXPECT_EQ(format_pipes(rows.at(2).pipes), "?");
  EXPECT_THAT(rows.at(2).pipes.value().doubt, HasSubstr("holds up every blocker"));
  EXPECT_THAT(rows.at(3).pipes.value().doubt, HasSubstr("too slow"));
  EXPECT_EQ(format_pipes(rows.at(4).pipes), "u13");
  EXPECT_THAT(run.table.pipe_doubts, ::testing::ElementsAre(HasSubstr("add and eor")));
}

}  // namespace
}  // namespace m1pmu

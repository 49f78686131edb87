#include "analysis/metrics/metrics.h"

#include <gmock/gmock.h>

#include <cmath>

#include "analysis/programs/gate.h"
#include "analysis/programs/stat_metrics.h"
#include "analysis/programs/stat_recording.h"
#include "base/random.h"
#include "chip/formula.h"
#include "recording/file.h"
#include "recording/line.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using NamedCounts = std::map<std::string, double>;

MetricReport report_of_counts(const char* chip, const char* core, const NamedCounts& counts) {
  const EventTable table(find_chip(chip));
  return MetricEvaluator(table, core, all_metric_groups())
      .evaluate([&](const std::string& name, const MetricDefinition&) {
        const auto found = counts.find(name);
        return found == counts.end() ? std::nullopt
                                     : std::optional(MetricEvaluator::Count{found->second});
      });
}

// Of 8000 slots on Firestorm, 2000 are useful, 4000 wait and 1200 are discarded.
NamedCounts stalled_m1_counts() {
  return {{"CORE_ACTIVE_CYCLE", 1000}, {"RETIRE_UOP", 2000},       {"MAP_STALL", 500},
          {"MAP_REWIND", 50},          {"MAP_INT_UOP", 2500},      {"MAP_LDST_UOP", 200},
          {"MAP_SIMD_UOP", 100},       {"MAP_DISPATCH_BUBBLE", 40}};
}

TEST(Formula, KeepsPrecedenceAndHasNoValueAfterADivisionByZero) {
  const auto value_of = [](std::string_view name) { return name == "A" ? 6.0 : 0.0; };
  EXPECT_EQ(evaluate_formula("20 - A / 2 * 3 - (1 + max(0, 4 - A))", value_of), 10);
  EXPECT_TRUE(std::isnan(evaluate_formula("max(0, A / B)", value_of)));
}

TEST(MetricEvaluator, GivesEveryMetricAValueFromAllOfItsEvents) {
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    const MetricReport report =
        MetricEvaluator(table, chip.cores[0], all_metric_groups())
            .evaluate([](const std::string& name, const auto&) {
              const NamedCounts wholes = {{"CORE_ACTIVE_CYCLE", 20},
                                          {"cycles", 20},
                                          {"instructions", 40},
                                          {"RETIRE_UOP", 40},
                                          {"MAP_DISPATCH_BUBBLE_SLOT", 100}};
              return MetricEvaluator::Count{wholes.contains(name) ? wholes.at(name) : 7};
            });
    EXPECT_EQ(report.values.size(), metrics_of(table).size());
    for (const MetricValue& one : report.values) EXPECT_TRUE(one.value) << one.metric->name;
  }
}

TEST(MetricEvaluator, SplitsTheSlotsOfM1) {
  const MetricReport report = report_of_counts("m1", "firestorm", stalled_m1_counts());
  const NamedCounts expected = {{"useful", 0.25},           {"processing", 0.5},
                                {"discarded", 0.15},        {"delivery", 0.1},
                                {"delivery_latency", 0.04}, {"delivery_bandwidth", 0.06}};
  for (const auto& [name, share] : expected)
    EXPECT_NEAR(report.value(name).value(), share, 1e-9) << name;
  EXPECT_EQ(report.bottleneck.value().share, "processing");
  EXPECT_THAT(report.bottleneck->sentence, HasSubstr("Another 15% are discarded"));
  EXPECT_THAT(report.notes, ElementsAre());
}

TEST(MetricEvaluator, SplitsTheSlotsOfM4AndSaysThatNobodyHasChecked) {
  const MetricReport report = report_of_counts("m4", "m4-p",
                                               {{"CORE_ACTIVE_CYCLE", 1000},
                                                {"RETIRE_UOP", 4000},
                                                {"MAP_UOP", 4500},
                                                {"MAP_RECOVERY", 50},
                                                {"MAP_STALL_NONRECOVERY", 200},
                                                {"MAP_DISPATCH_BUBBLE_SLOT", 3000}});
  const NamedCounts expected = {
      {"useful", 0.4}, {"processing", 0.2}, {"discarded", 0.1}, {"delivery", 0.3}};
  for (const auto& [name, share] : expected)
    EXPECT_NEAR(report.value(name).value(), share, 1e-9) << name;
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("not been checked")));
}

// 1000 cycles of Firestorm that retire `uops` and otherwise wait, with no misses and idle units.
NamedCounts firestorm_counts(double uops, NamedCounts counts) {
  counts.merge(NamedCounts{{"CORE_ACTIVE_CYCLE", 1000},
                           {"cycles", 1000},
                           {"instructions", uops},
                           {"RETIRE_UOP", uops},
                           {"MAP_STALL", 1000 - uops / 8}});
  for (const char* idle :
       {"MAP_REWIND", "MAP_INT_UOP", "MAP_LDST_UOP", "MAP_SIMD_UOP", "MAP_DISPATCH_BUBBLE",
        "LD_UNIT_UOP", "ST_UNIT_UOP", "L1D_CACHE_MISS_LD_NONSPEC"}) {
    counts.emplace(idle, 0);
  }
  return counts;
}

TEST(Bottleneck, NamesAUnitOnlyIfItsPipesAreFull) {
  using enum ExecutionUnit;
  struct Case {
    double uops;
    NamedCounts counts;
    std::optional<ExecutionUnit> unit;
    std::string says;
  };
  const std::vector<Case> cases = {
      {5600, {{"LD_UNIT_UOP", 3000}}, Load, "load pipes: 3.0 uops a cycle, of 3"},
      {2000, {{"ST_UNIT_UOP", 2000}}, Store, "store pipes"},
      {4000, {{"LD_UNIT_UOP", 2600}, {"ST_UNIT_UOP", 1400}}, Load, "loads and stores share"},
      {4000, {{"LD_UNIT_UOP", 2300}, {"ST_UNIT_UOP", 1700}}, Store, "loads and stores share"},
      {7000, {{"LD_UNIT_UOP", 2900}, {"0x54", 4000}}, Simd, "as close: the load pipes"},
      {8000, {{"0x54", 4000}}, Simd, "as close: the core's width"},
      {7000, {{"0x54", 4000}, {"MAP_STALL", 0}}, Simd, "as close: instruction delivery"},
      // A shifted operand is mapped once and issued twice.
      {3000, {{"MAP_INT_UOP", 3000}, {"0x53", 6000}}, Integer, "integer pipes"},
      // Removed moves, and branches that fuse, are mapped and take no pipe of their own.
      {8000, {{"MAP_INT_UOP", 8000}}, {}, "the core's width"},
      {6000, {{"MAP_INT_UOP", 6000}, {"INST_BRANCH", 1000}}, {}, "chain or by the integer pipes"},
      {6000, {{"MAP_INT_UOP", 6000}, {"0x53", 1000}}, {}, "most likely a dependent chain"},
      {1000, {{"0x53", 1000}}, {}, "only some pipes take"},
      {1000, {{"L1D_CACHE_MISS_LD", 200}}, {}, "that bandwidth"},
      {1000, {{"L1D_CACHE_MISS_LD_NONSPEC", 50}}, {}, "often misses"},
      {1000, {{"MAP_INT_UOP", 6000}, {"MAP_STALL", 0}}, {}, "mispredicted"},
      {6000, {{"MAP_STALL", 0}}, {}, "unroll short loops"},
      {4000, {{"MAP_STALL", 0}, {"MAP_REWIND", 100}}, {}, "follow a flush"}};
  for (const Case& one : cases) {
    const MetricReport report =
        report_of_counts("m1", "firestorm", firestorm_counts(one.uops, one.counts));
    EXPECT_EQ(report.bottleneck.value().unit, one.unit) << one.says;
    EXPECT_THAT(report.bottleneck->sentence, HasSubstr(one.says));
    EXPECT_FALSE(report.bottleneck->look_at.empty()) << one.says;
  }
}

TEST(Bottleneck, BlamesNoChainWhileAUnitIsUncounted) {
  NamedCounts counts = firestorm_counts(3000, {{"MAP_LDST_UOP", 3000}});
  counts.erase("LD_UNIT_UOP");
  const MetricReport report = report_of_counts("m1", "firestorm", counts);
  EXPECT_FALSE(report.value("unit_load"));
  EXPECT_THAT(report.bottleneck.value().sentence, HasSubstr("chain or a busy pipe"));
  EXPECT_EQ(report.bottleneck->look_at.at(0).event, "LD_UNIT_UOP");
}

TEST(MetricEvaluator, NamesTheMissingEventsAndThenDrawsNoConclusion) {
  NamedCounts counts = stalled_m1_counts();
  counts.erase("MAP_STALL");
  const MetricReport report = report_of_counts("m1", "firestorm", counts);
  EXPECT_EQ(report.value("useful"), 0.25);
  EXPECT_FALSE(report.value("delivery"));
  EXPECT_THAT(report.find("delivery")->missing, ElementsAre("MAP_STALL"));
  EXPECT_FALSE(report.bottleneck);
}

TEST(MetricEvaluator, GivesNoSharesAndNoVerdictFromCountsThatNoCoreCanGive) {
  const std::vector<std::pair<NamedCounts, std::string>> cases = {
      {{{"RETIRE_UOP", 9000}}, "useful would be more than all the slots"},
      {{{"MAP_STALL", 1500}}, "processing would be more"},
      {{{"MAP_DISPATCH_BUBBLE", 1500}}, "delivery_latency would be more"},
      {{{"RETIRE_UOP", 0}}, "no uop retired"},
      {{{"RETIRE_UOP", 3}, {"cycles", 1000}, {"instructions", 2000}}, "too few uops"},
      {{{"RETIRE_UOP", 7000}, {"MAP_STALL", 900}}, "far more than all the slots"}};
  for (auto [counts, reason] : cases) {
    counts.merge(stalled_m1_counts());
    const MetricReport report = report_of_counts("m1", "firestorm", counts);
    for (const std::string_view share : kShareNames) EXPECT_FALSE(report.value(share)) << reason;
    EXPECT_FALSE(report.bottleneck) << reason;
    EXPECT_THAT(report.notes, ElementsAre(HasSubstr(reason), HasSubstr("another chip")));
  }
  const MetricReport empty = report_of_counts("m4", "m4-p",
                                              {{"CORE_ACTIVE_CYCLE", 1000},
                                               {"RETIRE_UOP", 2000},
                                               {"MAP_UOP", 2000},
                                               {"MAP_RECOVERY", 0},
                                               {"MAP_STALL_NONRECOVERY", 0},
                                               {"MAP_DISPATCH_BUBBLE_SLOT", 0}});
  EXPECT_FALSE(empty.bottleneck);
  EXPECT_THAT(empty.notes, testing::Contains(HasSubstr("far less than all the slots")));
}

TEST(MetricEvaluator, LeavesOutARatioThatNoCoreCanReach) {
  const MetricReport report = report_of_counts("m1", "icestorm",
                                               {{"cycles", 100},
                                                {"instructions", 1000},
                                                {"INST_BRANCH", 400},
                                                {"BRANCH_MISPRED_NONSPEC", 1500},
                                                {"INST_INT_ALU", 1005}});
  EXPECT_EQ(report.value("mix_branch"), 0.4);
  EXPECT_EQ(report.value("mix_integer"), 1);
  for (const char* name : {"ipc", "branch_mpki", "branch_mispredict_rate"}) {
    EXPECT_FALSE(report.value(name)) << name;
    EXPECT_THAT(report.notes.at(0), HasSubstr(name));
  }
}

CommandSamples timed_command(const std::string& text, double seconds, Random& random) {
  CommandSamples command{.command = text, .runs = 20, .metrics = {{}}};
  for (std::size_t run = 0; run < command.runs; ++run) {
    // One run in four waits for a CPU, for up to as long again.
    const double delay = random.below(4) == 0 ? random.fraction() : 0;
    command.metrics[0].values.push_back(seconds * (1 + 0.1 * random.fraction() + delay));
  }
  return command;
}

StatSamples timed_commands(const std::vector<std::pair<std::string, double>>& times,
                           Random& random) {
  StatSamples samples{.metrics = {{"wall_time", MetricUnit::Seconds}}};
  for (const auto& [text, seconds] : times)
    samples.commands.push_back(timed_command(text, seconds, random));
  return samples;
}

TEST(Gate, FailsWhatIsSurelyOverTheLimitAndNothingElse) {
  Random random(5);
  int false_alarms = 0;
  for (int trial = 0; trial < 100; ++trial) {
    StatSummary summary = summarize_stat(
        timed_commands({{"first", 1}, {"same", 1}, {"slower", 1.5}, {"faster", 0.5}}, random));
    apply_gate(summary, 0.05);
    EXPECT_FALSE(summary.commands[0].verdict);
    false_alarms += summary.commands[1].verdict == GateVerdict::Fail ? 1 : 0;
    EXPECT_EQ(summary.commands[2].verdict, GateVerdict::Fail);
    EXPECT_EQ(summary.commands[3].verdict, GateVerdict::Pass);
  }
  EXPECT_LE(false_alarms, 2);
}

TEST(Gate, WantsMoreRunsUntilTheIntervalLiesOnOneSideOfTheLimit) {
  const auto wants_more = [](std::vector<double> first, std::vector<double> second) {
    StatSummary summary = summarize_stat(
        {.metrics = {{"wall_time", MetricUnit::Seconds}},
         .commands = {{"a", {}, 6, {{std::move(first)}}}, {"b", {}, 6, {{std::move(second)}}}}});
    apply_gate(summary, 0.05);
    return gate_wants_more_runs(summary);
  };
  const std::vector<double> quiet = {100, 101, 100, 102, 101, 100};
  const std::vector<double> noisy = {100, 140, 110, 170, 120, 150};
  EXPECT_FALSE(wants_more(quiet, quiet));
  EXPECT_FALSE(wants_more(quiet, {150, 151, 150, 152, 151, 150}));
  EXPECT_TRUE(wants_more(quiet, noisy));
  EXPECT_TRUE(wants_more(noisy, noisy));
}

TEST(Gate, MatchesStoredCommandsByTextAndThenByPlace) {
  Random random(1);
  const StatSamples stored = timed_commands({{"a", 1}, {"b", 1}, {"c", 1}}, random);
  const CommandSamples* const a = stored.commands.data();
  EXPECT_THAT(match_baseline({"b", "new", "renamed", "a", "more"}, stored),
              ElementsAre(a + 1, nullptr, a + 2, a, nullptr));
}

TEST(StatRecording, KeepsCommandsOfOneTextAndGivesTheirSharesAgain) {
  StatSamples samples{.setting = {.chip = "m1", .core = "firestorm", .cpus = {4, 5}, .passes = 2},
                      .metrics = {{"wall_time", MetricUnit::Seconds}},
                      .commands = {{"app", {}, 1, {{{0.25}}}}, {"app", {}, 1, {{{0.5}}}}},
                      .asked_metrics = {"topdown"}};
  for (const auto& [name, count] : stalled_m1_counts()) {
    samples.metrics.push_back({name == "CORE_ACTIVE_CYCLE" ? "cycles" : name});
    samples.commands[0].metrics.push_back({{count}, 9, 9});
    samples.commands[1].metrics.push_back(
        {{name == "MAP_STALL" ? 300 : count}, 9, name == "MAP_REWIND" ? 5.0 : 9.0});
  }
  const Recording recording = record_stat(samples);
  std::string text = encode_line(recording.source);
  for (const Entry& entry : recording.entries) text += encode_line(entry);
  const StatSamples read = recorded_stat(parse_recording(text, "").parts.at(0)).value();
  EXPECT_THAT(machine_differences(samples.setting, read.setting), ElementsAre());

  StatSummary summary = summarize_stat(read);
  add_metric_reports(summary, read.asked_metrics, EventTable(find_chip("m1")));
  const CommandSummary& second = summary.commands.at(1);
  EXPECT_EQ(second.command, "app");
  EXPECT_EQ(second.metrics[0].value().median, 0.5);
  EXPECT_EQ(second.report.value().value("processing"), 0.3);
  EXPECT_EQ(second.report_before()->value("processing"), 0.5);
  EXPECT_THAT(second.report->find("discarded")->missing, ElementsAre("MAP_REWIND"));
}

}  // namespace
}  // namespace m1pmu

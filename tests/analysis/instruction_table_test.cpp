#include "analysis/instructions/instruction_table.h"

#include <gmock/gmock.h>

#include "analysis/instructions/table_diff.h"
#include "analysis/model/predicted_table.h"
#include "model/figures.h"
#include "model/file.h"
#include "recording/test_title.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::uint64_t kTableWindow = 30;

// A test of 1000 repetitions, one of whose runs was disturbed.
Measurement timed_test(const std::string& title, double cycles, std::uint64_t copies = 1,
                       double chain = 0) {
  const auto total = static_cast<std::uint64_t>(cycles * 1000) + kTableWindow;
  return {.name = title,
          .repetitions = 1000,
          .counts = {.cycles = {total, 9 * total, total}},
          .title = title,
          .copies = copies,
          .chain_cycles = chain};
}

Measurement counted_test(const std::string& title, const std::string& text,
                         const std::map<std::uint16_t, std::uint64_t>& each) {
  Measurement test{.name = title, .text = text, .repetitions = 1000, .title = title};
  for (const auto& [id, count] : each) test.counts.series.push_back({{id}, {}, {1000 * count}});
  return test;
}

// A title is a short way to write a purpose here. The analysis never sees it.
Entry form_entry(const std::string& text, std::vector<Measurement> tests) {
  for (Measurement& one : tests) one.purpose = parse_test_title(std::exchange(one.title, ""));
  Entry entry{.kind = FormEntry{}, .name = text, .text = text, .measurements = std::move(tests)};
  entry.harness.cycles = {kTableWindow};
  return entry;
}

InstructionTable table_on(const Recording& recording, const char* chip = "m1") {
  return analyze_instructions(recording, EventTable(find_chip(chip)));
}

TEST(InstructionTable, TakesOffHelpersAndKeepsTheTestOfEachFigure) {
  const Recording recording{
      .entries = {
          form_entry("op", {timed_test("Latency 1->2: x1 to x0", 5.004, 1, 2),
                            timed_test("Latency 1->3 roundtrip (slow): d2 to x0", 10),
                            timed_test("throughput", 4, 8), timed_test("throughput", 2.68, 8),
                            timed_test("throughput (slow)", 56, 8)})}};
  const InstructionRow row = table_on(recording).rows.at(0);
  const std::vector<Measurement>& tests = recording.entries[0].measurements;
  ASSERT_EQ(row.latencies.size(), 2U);
  const auto fields = [](const Latency& one) {
    return std::tuple(one.from, one.to, one.cycles, one.at_most, one.note, one.test);
  };
  EXPECT_EQ(fields(row.latencies[0]), fields({"x1", "x0", 3, false, "", &tests[0]}));
  EXPECT_EQ(fields(row.latencies[1]), fields({"d2", "x0", 10, true, "slow", &tests[1]}));
  EXPECT_EQ(row.throughput.value().cycles, 0.333);
  EXPECT_EQ(row.throughput.value().test, &tests[3]);
  EXPECT_EQ(row.other_throughputs.at(0).cycles, 7);
  EXPECT_FALSE(row.pipes);
}

TEST(InstructionTable, AChainThatTheThroughputHidesGivesABound) {
  const Recording recording{
      .entries = {form_entry(
          "op", {timed_test("Latency 1->2", 7, 1, 2), timed_test("Latency 1->3", 8, 1, 2),
                 timed_test("Latency 1->4", 7), timed_test("throughput", 7)})}};
  std::vector<std::pair<double, bool>> found;
  const InstructionRow row = table_on(recording).rows.at(0);
  for (const Latency& one : row.latencies) found.emplace_back(one.cycles, one.at_most);
  EXPECT_THAT(found, ElementsAre(std::pair(5, true), std::pair(6, false), std::pair(7, false)));
}

TEST(TableDiff, AFigureDiffersFromABoundOnlyIfItIsAbove) {
  const auto with = [](const char* title, double cycles) {
    return Recording{.entries = {form_entry("op", {timed_test(title, cycles)})}};
  };
  const Recording bound = with("Latency 1->2 roundtrip", 4);
  const Recording below = with("Latency 1->2", 3);
  const Recording above = with("Latency 1->2", 5);
  EXPECT_THAT(diff_tables(table_on(bound), table_on(below)).changed, IsEmpty());
  EXPECT_EQ(diff_tables(table_on(bound), table_on(above)).changed.size(), 1U);
  EXPECT_EQ(diff_tables(table_on(above), table_on(bound)).changed.size(), 1U);
}

TEST(InstructionTable, CountsUopsWithoutPaddingOrHelpers) {
  const Recording recording{
      .entries = {
          form_entry("padded", {counted_test("uops", "op\nnop ; nop", {{1, 4}, {0x53, 2}})}),
          form_entry("nop", {counted_test("uops", "nop", {{1, 1}})}),
          form_entry("br", {counted_test("uops", "adr\nbr", {{1, 2}}),
                            counted_test("uops helpers", "adr", {{1, 1}})})}};
  const InstructionTable table = table_on(recording);
  EXPECT_EQ(table.rows.at(0).uops.retired, 2);
  EXPECT_EQ(table.rows.at(0).uops.integer, 2);
  EXPECT_EQ(table.rows.at(0).uops.memory, std::nullopt);
  EXPECT_EQ(table.rows.at(1).uops.retired, 1);
  EXPECT_EQ(table.rows.at(2).uops.retired, 1);
}

TEST(InstructionTable, CountsUopsInTheTestWithFewerReplays) {
  const Recording recording{
      .entries = {form_entry("op", {counted_test("uops", "op", {{1, 1}, {0x55, 70}}),
                                    counted_test("uops", "op\nnop", {{1, 2}, {0x55, 1}})})}};
  const InstructionRow row = table_on(recording).rows.at(0);
  EXPECT_EQ(row.uops.memory, 1);
  EXPECT_EQ(row.uops.retired, 1);
  EXPECT_EQ(row.uops.test, &recording.entries[0].measurements[1]);
}

TEST(InstructionTable, TakesTheUopEventsOfAnUnknownChipFromItsNames) {
  const Recording recording{
      .entries = {form_entry("op", {counted_test("uops", "op", {{1, 9}, {0x53, 9}, {0x21, 2}})})}};
  EventTable events(unknown_chip());
  EXPECT_EQ(analyze_instructions(recording, events).rows.at(0).uops.integer, std::nullopt);
  events.merge({.id = {0x21}, .name = "MAP_INT_UOP", .name_inferred = true});
  const Uops uops = analyze_instructions(recording, events).rows.at(0).uops;
  EXPECT_EQ(uops.integer, 2);
  EXPECT_EQ(uops.retired, std::nullopt);
}

TEST(InstructionTable, NamesTheOperandsThatAPageOnlyNumbers) {
  const auto path = [](const char* text, const std::vector<std::uint32_t>& code,
                       const char* title) {
    const PathNames names = name_path(parse_test_title(title).value(), text, code);
    return names.input + "->" + names.output;
  };
  EXPECT_EQ(path("madd x0, x1, x2, x3", {0x9b020c20}, "Latency 1->4"), "x3->x0");
  EXPECT_EQ(path("adds x0, x1, x2", {0xab020020}, "Latency 4->2"), "x1->flags");
  EXPECT_EQ(path("str d0, [x6], #16", {0xfc0104c0}, "Latency 3->3"), "x6->x6");
  EXPECT_EQ(path("add x0, x1, x2", {0x8b020020}, "Latency 1->4"), "operand 4->x0");
  EXPECT_EQ(path("add x0, x1, x2", {0x8b020020}, "Latency 2->9"), "operand 9->operand 2");
  EXPECT_EQ(path("sxtb x0, x1", {}, "Latency 1->2"), "x1->x0");
}

TEST(InstructionTable, ATestWithoutAFigureIsAGapAndNeverZero) {
  Recording recording{.entries = {form_entry("op", {{.failure = Failure{.message = "no chain"},
                                                     .title = "Latency 1->2"},
                                                    timed_test("Latency 1->3", 1, 1, 3),
                                                    {.title = "throughput"},
                                                    timed_test("throughput", 0)}),
                                  form_entry("lacking", {}),
                                  {.name = "a snippet", .failure = Failure{}}}};
  recording.entries[1].failure = Failure{ErrorKind::Fault, "this core lacks it"};
  const InstructionTable table = table_on(recording);
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_THAT(table.rows[0].latencies, IsEmpty());
  EXPECT_FALSE(table.rows[0].throughput);
  ASSERT_EQ(table.rows[0].gaps.size(), 4U);
  EXPECT_EQ(table.rows[0].gaps[0].reason, "no chain");
  EXPECT_THAT(table.rows[0].gaps[1].reason, HasSubstr("no chain"));
  EXPECT_TRUE(table.any_failure());
}

TEST(TableDiff, FindsWhatDiffersAndNothingElse) {
  const auto form = [](const char* text, double first, double second, double throughput) {
    return form_entry(text, {timed_test("Latency 1->2", first), timed_test("Latency 1->3", second),
                             timed_test("throughput", throughput)});
  };
  const Recording a{.entries = {form("same x0, #1", 3, 3, 0.5), form("swapped", 1, 3, 1),
                                form("wider", 1, 1, 0.125), form("new", 1, 1, 1),
                                form("untimed", 1, 1, 1), form("only a", 1, 1, 1)}};
  Recording b{.entries = {form("SAME x0,1", 3.1, 3, 0.51), form("swapped", 3, 1, 1),
                          form("wider", 1, 1, 0.111), form_entry("new", {}),
                          form_entry("untimed", {{.title = "throughput"}}),
                          form("only b", 1, 1, 1)}};
  b.entries[3].failure = Failure{};
  const InstructionTable of_a = table_on(a);
  const InstructionTable of_b = table_on(b, "m2");
  const TableDiff diff = diff_tables(of_a, of_b);
  EXPECT_EQ(diff.compared, 5U);
  ASSERT_EQ(diff.changed.size(), 3U);
  EXPECT_THAT(diff.changed[0].aspects, ElementsAre(Aspect::Latency));
  EXPECT_THAT(diff.changed[1].aspects, ElementsAre(Aspect::Throughput));
  EXPECT_THAT(diff.changed[2].aspects, ElementsAre(Aspect::Runs));
  EXPECT_THAT(diff.only_in_a, ElementsAre("only a"));
  EXPECT_THAT(diff.only_in_b, ElementsAre("only b"));
  EXPECT_TRUE(diff.other_uop_stage);
}

Likeness likeness_in(const MatchedRow& row, Aspect aspect) {
  return row.likeness.at(static_cast<std::size_t>(aspect));
}

TEST(TableDiff, MatchesAnyRegistersButNotAnIdiomOrAnotherConstant) {
  const auto table = [](std::initializer_list<const char*> texts) {
    Recording recording;
    for (const char* text : texts) recording.entries.push_back(form_entry(text, {}));
    return recording;
  };
  const Recording a = table({"add x0, x0, x1", "eor x0, x1, x1", "ld1 { v0.4s }, [x6], #0x10",
                             "lsl x0, x0, #17", "movi v0.2d, #0", "sub w0, w1, w2"});
  const Recording b = table({"add x3, x4, x5", "eor x0, x1, x2", "ld1 {v2.4s}, [x7], #16",
                             "lsl x0, x1, #7", "movi v0.2d, #0xff", "sub x0, x1, x2"});
  const InstructionTable of_a = table_on(a);
  const InstructionTable of_b = table_on(b);
  EXPECT_THAT(diff_tables(of_a, of_b).only_in_a,
              ElementsAre("eor x0, x1, x1", "lsl x0, x0, #17", "movi v0.2d, #0", "sub w0, w1, w2"));
  EXPECT_THAT(diff_tables(of_a, of_b, TestAuthors::Different).only_in_a,
              ElementsAre("eor x0, x1, x1", "movi v0.2d, #0", "sub w0, w1, w2"));
}

TEST(TableDiff, DecidesNothingFromABoundOrFromAFigureThatOneSideLacks) {
  const auto likeness = [](const char* title_a, double a, const char* title_b, double b) {
    const Recording first{.entries = {form_entry("op", {timed_test(title_a, a)})}};
    const Recording second{.entries = {form_entry("op", {timed_test(title_b, b)})}};
    return likeness_in(diff_tables(table_on(first), table_on(second)).matched.at(0),
                       Aspect::Latency);
  };
  const char* exact = "Latency 1->2";
  const char* bound = "Latency 1->2 roundtrip";
  EXPECT_EQ(likeness(exact, 3, exact, 3.1), Likeness::Same);
  EXPECT_EQ(likeness(exact, 3, exact, 4), Likeness::Differs);
  EXPECT_EQ(likeness(exact, 3, bound, 4), Likeness::Open);
  EXPECT_EQ(likeness(exact, 5, bound, 4), Likeness::Differs);
  EXPECT_EQ(likeness(bound, 5, bound, 4), Likeness::BoundsDiffer);
  EXPECT_EQ(likeness(exact, 3, "Latency 1->3", 4), Likeness::Open);
  EXPECT_EQ(likeness(exact, 3, "throughput", 1), Likeness::Absent);
}

TEST(TableDiff, DoubtsADifferenceThatTheTestsMayExplain) {
  const auto form = [](const char* text, double cycles, std::vector<std::uint32_t> code = {}) {
    Measurement test = timed_test("throughput", cycles);
    test.code = std::move(code);
    return form_entry(text, {test});
  };
  constexpr std::uint32_t kChainedLoad = 0xf84084c0;  // ldr x0, [x6], #8
  Recording pages{.entries = {form("sdiv x0, x1, x2", 7), form("sdiv x0, x1, x2", 21),
                              form("ldr x0, [x6], #8", 1, {kChainedLoad}), form("nop", 1)}};
  pages.entries[0].name = "fast";
  pages.entries[1].name = "slow";
  const Recording own{
      .entries = {form("sdiv x3, x4, x5", 7), form("ldr x0, [x6], #16", 0.5), form("nop", 0.5)}};
  const InstructionTable of_pages = table_on(pages);
  const InstructionTable of_own = table_on(own);
  std::vector<Likeness> found;
  for (const MatchedRow& row : diff_tables(of_pages, of_own, TestAuthors::Different).matched) {
    found.push_back(likeness_in(row, Aspect::Throughput));
  }
  EXPECT_THAT(found,
              ElementsAre(Likeness::Same, Likeness::Open, Likeness::Open, Likeness::Differs));
}

TEST(PredictedTable, TakesOffTheModelsOwnTimeForTheHelpers) {
  constexpr std::uint32_t kMultiply = 0x9b027c20;  // mul x0, x1, x2
  constexpr std::uint32_t kHelper = 0x8b000021;    // add x1, x1, x0
  Measurement uops = counted_test("uops", "mul x0, x1, x2", {{1, 1}});
  Measurement chain = timed_test("Latency 1->2", 4, 1, 1);
  uops.code = {kMultiply};
  chain.code = {kMultiply, kHelper};
  const Recording recording{
      .entries = {form_entry("mul x0, x1, x2", {uops, chain, timed_test("throughput", 1)})}};
  const CoreModel model =
      parse_model("core name=slow base=firestorm\nadd latency=2\nmultiply latency=5\n", "slow");
  const InstructionRow row = predict_table(table_on(recording), config_of(model)).rows.at(0);
  EXPECT_EQ(row.latencies.at(0).cycles, 5);
  EXPECT_EQ(row.uops.retired, 1);
  EXPECT_FALSE(row.throughput) << "its test has no machine code";
}

}  // namespace
}  // namespace m1pmu

#include "chip/events.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/errors.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

std::string refusal_on(std::string_view chip, std::string_view text) {
  return failure_of([&] { EventTable(find_chip(chip)).resolve_list(text); }).message;
}

std::vector<std::string> labels_found(std::string_view pattern) {
  std::vector<std::string> labels;
  for (const Event& event : EventTable(find_chip("m1")).search(pattern)) {
    labels.push_back(event.label());
  }
  return labels;
}

TEST(EventTable, ResolvesEverySpellingOfAnEvent) {
  const EventTable table(find_chip("m1"));
  for (const char* text : {"L1D_CACHE_MISS_LD_NONSPEC", "l1d_cache_miss_ld_nonspec", "0xbf", "0XBF",
                           "rbf", "R0BF", " rbf "}) {
    EXPECT_EQ(table.resolve(text).id, EventId{0xbf}) << text;
  }
  EXPECT_EQ(table.resolve_list("rbf,cycles,0xbf,r02").size(), 2U);
}

TEST(EventTable, TakesPerfsSpellingsAndBothOfApplesNames) {
  const EventTable table(find_chip("m1"));
  const std::map<std::string, std::string> ids = {{"ST_MEM_ORDER_VIOL_LD_NONSPEC", "0xc4"},
                                                  {"branch-misses", "0xcb"},
                                                  {"branches:u", "0x8d"},
                                                  {"fixed_cycles", "0x02"},
                                                  {"apple_firestorm_pmu/r8c/uH", "0x8c"},
                                                  {"apple_icestorm_pmu/event=0xbf/", "0xbf"},
                                                  {"apple_icestorm_pmu/cycles/u", "0x02"}};
  for (const auto& [text, id] : ids) {
    EXPECT_EQ(to_string(table.resolve(text).id), id);
    EXPECT_EQ(to_string(table.resolve_list("{" + text + "}").at(0).id), id);
    EXPECT_THAT(labels_found(text), ::testing::ElementsAre(table.resolve(id).name));
  }
  const EventTable m5(find_chip("m5"));
  EXPECT_EQ(m5.resolve("st_memory_order_violation_nonspec").name, "ST_MEM_ORDER_VIOL_LD_NONSPEC");
  EXPECT_EQ(m5.resolve("apple_sotra_m_pmu/r186/").name, "DECODE_UOP");
}

TEST(EventTable, RefusesAPerfSpellingThatMeansSomethingElse) {
  EXPECT_THAT(refusal_on("m4", "apple_firestorm_pmu/r8c/"), HasSubstr("not a PMU of chip m4"));
  EXPECT_THAT(refusal_on("m1", "apple_donan_p_pmu/r08/"), HasSubstr("not a PMU of chip m1"));
  EXPECT_THAT(refusal_on("m1", "cpu_core/rc0/"), HasSubstr("not a PMU of chip m1"));
  EXPECT_THAT(refusal_on("m1", "cycles:k"), HasSubstr("--kernel"));
  EXPECT_THAT(refusal_on("m1", "apple_firestorm_pmu/r8c/k"), HasSubstr("--kernel"));
}

TEST(EventTable, ExpandsPatternsAndRangesInAList) {
  EXPECT_THAT(EventTable(find_chip("m1")).expand_list("inst_*_st, 0x90-0x91,task-clock"),
              ::testing::ElementsAre("INST_INT_ST", "INST_SIMD_ST", "0x90", "0x91", "task-clock"));
  EXPECT_THAT(refusal_on("m1", "cycles,nothing_*"), HasSubstr("'nothing_*'"));
  EXPECT_THAT(refusal_on("m1", "0x91-0x90"), HasSubstr("backwards"));
}

TEST(EventTable, MarksAnInferredNameUnlessAppleGivesTheSame) {
  EventTable table(find_chip("m1"));
  table.merge({.id = {0x53}, .name = "INT_ISSUE", .name_inferred = true});
  table.merge({.id = {0x9b}, .name = "INST_LDST", .name_inferred = true});
  EXPECT_EQ(table.resolve("int_issue").label(), "INT_ISSUE?");
  EXPECT_EQ(table.resolve_list("INT_ISSUE?").at(0).id, EventId{0x53});
  EXPECT_EQ(table.at({0x9b}).label(), "INST_LDST");
}

TEST(EventTable, ResolvesCyclesForEachChipAndLendsAnUnknownOneNoNames) {
  EXPECT_EQ(EventTable(find_chip("m1")).resolve("cycles").id, EventId{0x02});
  EXPECT_EQ(EventTable(find_chip("m4")).resolve("cycles").id, EventId{0x11});
  const Event cycles = EventTable(unknown_chip()).resolve("cycles");
  EXPECT_FALSE(cycles.id);
  EXPECT_EQ(cycles.fixed_counter, kCycleCounter);
  EXPECT_THAT(refusal_on("unknown", "INST_LDST"), HasSubstr("has no names"));
}

TEST(EventTable, RefusesAnIdThatIsTooWideRatherThanCuttingItDown) {
  EXPECT_THAT(refusal_on("m1", "0x5b3"), HasSubstr("too wide for the 8-bit selectors"));
  EXPECT_THAT(refusal_on("m3", "0x105b3"), HasSubstr("too wide for the 16-bit selectors"));
  EXPECT_EQ(EventTable(find_chip("m3")).resolve("0x5b3").name, "ATOMIC_OR_EXCLUSIVE_SUCC");
}

TEST(EventTable, SaysWhatToTryAfterAnUnknownName) {
  EXPECT_THAT(refusal_on("m1", "inst_ldts"), HasSubstr("Did you mean INST_LDST"));
  EXPECT_THAT(refusal_on("m1", "bf"), HasSubstr("0xbf"));
  EXPECT_THAT(refusal_on("m1", "ARM_STALL"), HasSubstr("m4"));
  EXPECT_THAT(refusal_on("m1", "0x00"), HasSubstr("selects no event"));
  EXPECT_THAT(refusal_on("m1", " , "), HasSubstr("empty"));
}

TEST(EventTable, DescribesEveryNamedEventAndNamesNoGuess) {
  std::vector<int> named;
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    named.push_back(0);
    for (const Event& event : table.events()) {
      named.back() += !event.name.empty();
      EXPECT_EQ(event.name.empty(), event.description.empty()) << event.label();
      EXPECT_TRUE(event.name.empty() || event.guess.empty()) << event.label();
      EXPECT_EQ(why_not_selectable(event.id.value, chip), std::nullopt);
    }
  }
  EXPECT_THAT(named, ::testing::ElementsAre(60, 60, 67, 103, 134));
}

TEST(EventTable, SearchesNamesFirstAndThenDescriptions) {
  EXPECT_THAT(labels_found("xpg"), ::testing::ElementsAre("LDST_XPG_UOP"));
  EXPECT_THAT(labels_found("inst_*_st"), ::testing::ElementsAre("INST_INT_ST", "INST_SIMD_ST"));
  EXPECT_THAT(labels_found("dmb"), ::testing::ElementsAre("INST_BARRIER"));
  EXPECT_THAT(labels_found("0x33"), ::testing::ElementsAre("0x33"));
}

TEST(EventTable, MergingOverridesOnlyWhatIsStatedAndKeepsAReplacedNameWorking) {
  EventTable table(find_chip("m1"));
  table.merge({.id = {0xc4}, .name = "ST_MEM_ORDER_VIOL_LD_NONSPEC"});
  const Event renamed = table.resolve("ST_MEMORY_ORDER_VIOLATION_NONSPEC");
  EXPECT_EQ(renamed.name, "ST_MEM_ORDER_VIOL_LD_NONSPEC");
  EXPECT_EQ(to_string(renamed.counters), "5-7");

  table.merge({.id = {0x33}, .name = "INST_LDST"});
  EXPECT_EQ(table.resolve("inst_ldst").id, EventId{0x33});
  EXPECT_EQ(table.at({0x9b}).name, "");
}

TEST(CounterMask, IsWrittenAndReadAsAListOfRanges) {
  EXPECT_EQ(to_string(CounterMask{0x3fc}), "2-9");
  EXPECT_EQ(to_string(CounterMask{0x054}), "2,4,6");
  for (std::uint16_t bits = 1; bits < 1 << kCounterCount; ++bits) {
    ASSERT_EQ(parse_counter_list(to_string(CounterMask{bits})), CounterMask{bits});
  }
  for (const char* bad : {"", "10", "7-5", "2-3-4", "x", "2,"}) {
    EXPECT_EQ(parse_counter_list(bad), std::nullopt) << bad;
  }
}

TEST(Chip, IsIdentifiedByItsPartAloneAndNeverByANearMatch) {
  const std::optional<Part> max = identify_part(0x612f0291);
  ASSERT_TRUE(max);
  EXPECT_EQ(max->chip->core_name(max->core), "firestorm");
  EXPECT_EQ(identify_part(0x610f0520)->core, CoreType::Efficiency);
  const Part m5_pro = identify_part(0x610f0640).value();
  EXPECT_EQ(m5_pro.chip->core_name(m5_pro.core), "m5-m");
  EXPECT_EQ(identify_part(0x610f0620)->core, CoreType::Efficiency);
  EXPECT_THAT(failure_of([] { find_chip("m1").core_name(CoreType::Middle); }).message,
              HasSubstr("no middle cores"));
  for (const std::uint64_t other : {0x610f0200, 0x610f0510, 0x610f0660, 0x610f0000, 0x410f0230}) {
    EXPECT_FALSE(identify_part(other)) << other;
  }
}

}  // namespace
}  // namespace m1pmu

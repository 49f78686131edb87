#include <gmock/gmock.h>

#include "analysis/identify/naming.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint32_t kLoadWord = 0xf94000c0;   // ldr x0, [x6]
constexpr std::uint32_t kStoreWord = 0xf90000c0;  // str x0, [x6]
constexpr std::string_view kLoadMeanings = R"(
class load = load
class store = store
behaviour miss = 0 .. load
event LOADS : Loads
  need load where load, !miss : counts loads that hit
  need 0 where store : ignores stores
  pairs int-store
event MISSES : Misses
  hold miss : counts only misses
unnamed accesses : Accesses
  need load + store where load | store : counts both
)";

class MadeUpChip : public testing::Test {
 protected:
  Counts& ran(std::uint32_t word, const std::string& does, const std::map<int, double>& rates) {
    Measurement measurement{.name = "m", .code = {word}, .repetitions = 100, .does = does};
    measurement.counts.instructions = {100, 100, 100};
    measurement.counts.swept.insert({1}, {0xff});
    for (const auto& [id, rate] : rates) {
      measurement.counts.samples_of({static_cast<std::uint16_t>(id)}, {})
          .assign(5, static_cast<std::uint64_t>(100 * rate));
    }
    recording_.entries.push_back({.measurements = {measurement}});
    return recording_.entries.back().measurements.front().counts;
  }

  Identification found() const { return identify({&recording_}, meanings_); }

  // What the counts say of a table that gives LOADS this id.
  TableCheck::Verdict verdict_on_loads_at(EventId id) const {
    EventTable table(unknown_chip());
    table.merge({.id = id, .name = "LOADS"});
    return check_table(found(), table).at(0).verdict;
  }

  const Meanings meanings_ = parse_meanings(kLoadMeanings, "loads.txt");
  Recording recording_;
};

TEST_F(MadeUpChip, NamesTheOneIdThatPassesEveryCheck) {
  ran(kLoadWord, "miss=0", {{7, 1}, {9, 1}});
  ran(kStoreWord, "", {{9, 1}});
  const Identification result = found();
  EXPECT_EQ(result.find({7})->name, "LOADS");
  EXPECT_THAT(result.find({7})->evidence,
              ElementsAre(testing::Property(&NameEvidence::text, HasSubstr("loads that hit")),
                          testing::Property(&NameEvidence::text, HasSubstr("stores"))));
  EXPECT_EQ(result.find({9})->name, "");
  EXPECT_EQ(result.find({9})->meaning, "Accesses");
  EXPECT_THAT(result.untested, ElementsAre("MISSES"));
}

TEST_F(MadeUpChip, GivesNoNameToTheBestMatchUntilItsLookAlikesAreRuledOut) {
  ran(kLoadWord, "miss=0", {{9, 1}});
  const Identification result = found();
  EXPECT_EQ(result.count(Standing::Named), 0U);
  EXPECT_THAT(result.find({9})->candidates, ElementsAre("LOADS"));
  EXPECT_EQ(result.open.at(0).decide, "test whether it ignores stores");
  const NextRound next = next_round(result, recording_);
  EXPECT_THAT(next.pairs, ElementsAre("int-store"));
  EXPECT_EQ(to_string(next.ids), "0x09");

  ran(kStoreWord, "", {{9, 1}});
  EXPECT_THAT(found().absent, ElementsAre("LOADS"));
}

TEST_F(MadeUpChip, LeavesTwinsOpen) {
  ran(kLoadWord, "miss=0", {{7, 1}, {8, 1}});
  ran(kStoreWord, "", {});
  EXPECT_EQ(found().count(Standing::Named), 0U);
  EXPECT_THAT(found().open.at(0).ids, ElementsAre(EventId{7}, EventId{8}));
}

TEST_F(MadeUpChip, AnIdThatWasNotMeasuredWhereItMattersMayOwnTheName) {
  ran(kLoadWord, "miss=0", {{7, 1}}).swept = IdSet({1}, {0xfe});
  ran(kStoreWord, "", {});
  EXPECT_EQ(found().count(Standing::Named), 0U);
  EXPECT_THAT(found().open.at(0).ids, ElementsAre(EventId{7}));
  EXPECT_THAT(found().open.at(0).untested, ElementsAre(EventId{0xff}));
}

TEST_F(MadeUpChip, OffersANameOnlyToIdsThatPassedOneOfItsTests) {
  ran(kLoadWord, "miss=0", {{7, 1}}).swept = IdSet({1}, {8});
  ran(kLoadWord, "miss=1", {{9, 3}});
  ran(kStoreWord, "", {});
  const Identification result = found();
  EXPECT_THAT(result.find({7})->candidates, ElementsAre("LOADS"));
  EXPECT_EQ(result.find({9})->standing(), Standing::Unexplained);
  EXPECT_THAT(result.find({9})->evidence, IsEmpty());
  EXPECT_THAT(result.find({9})->untested, testing::Contains("LOADS"));
  EXPECT_THAT(result.open.at(0).untested, testing::Contains(EventId{9}));
  EXPECT_TRUE(next_round(result, recording_).ids.contains({9}));
  EXPECT_EQ(verdict_on_loads_at({9}), TableCheck::Verdict::Untested);
}

// No id counts loads here. Each test then spoils the proof of that in one way.
class ChipWithoutLoads : public MadeUpChip {
 protected:
  void SetUp() override {
    ran(kLoadWord, "miss=0", {{7, 3}});
    ran(kStoreWord, "", {});
    ASSERT_THAT(found().absent, ElementsAre("LOADS"));
    ASSERT_EQ(verdict_on_loads_at({7}), TableCheck::Verdict::Disagrees);
  }

  void expect_untested() const {
    EXPECT_THAT(found().absent, IsEmpty());
    EXPECT_THAT(found().untested, testing::Contains("LOADS"));
  }
  Counts& counts(std::size_t entry) { return recording_.entries[entry].measurements[0].counts; }
};

TEST_F(ChipWithoutLoads, IsNotSaidToLackThemIfACheckDidNotRun) {
  recording_.entries.pop_back();
  expect_untested();
  EXPECT_EQ(verdict_on_loads_at({7}), TableCheck::Verdict::Untested);
}

TEST_F(ChipWithoutLoads, IsNotSaidToLackThemIfAnIdOnlyScatters) {
  counts(0).samples_of({7}, {}) = {0, 0, 300, 300, 300};
  expect_untested();
  EXPECT_EQ(verdict_on_loads_at({7}), TableCheck::Verdict::Untested);
}

TEST_F(ChipWithoutLoads, IsNotSaidToLackThemIfOneIdWasNotRead) {
  counts(0).swept = IdSet({1}, {0xfe});
  expect_untested();
  counts(1).swept = IdSet({1}, {0xfe});
  expect_untested();
  EXPECT_EQ(verdict_on_loads_at({0xff}), TableCheck::Verdict::Untested);
}

TEST_F(ChipWithoutLoads, IsNotSaidToLackThemIfItMayHaveWiderIds) {
  recording_.source = {.chip = "m4"};
  expect_untested();
  recording_.source = {.machine = {{"selector_bits", "16"}}};
  expect_untested();
  recording_.source = {};
  recording_.entries[1].kind = ControlEntry{};
  recording_.entries[1].as<ControlEntry>().ids = {"0x01-0xff"};
  expect_untested();
}

TEST_F(ChipWithoutLoads, IsNotSaidToLackThemIfPerfChoseTheCounters) {
  recording_.source.backend = "perf";
  expect_untested();
}

TEST_F(MadeUpChip, GivesNoNameIfAnIdWasNeverMeasured) {
  ran(kLoadWord, "miss=0", {{7, 1}}).swept = IdSet({1}, {0xfe});
  ran(kStoreWord, "", {}).swept = IdSet({1}, {0xfe});
  EXPECT_EQ(found().count(Standing::Named), 0U);
  EXPECT_THAT(found().warnings, ElementsAre(HasSubstr("only 254 ids were measured")));
}

TEST_F(MadeUpChip, TakesNothingForGrantedThatWasNotStated) {
  ran(kLoadWord, "mis=0.9..1", {{7, 1}});
  EXPECT_THAT(found().open, IsEmpty());
  EXPECT_THAT(found().warnings, ElementsAre(HasSubstr("Did you mean miss")));
}

TEST(InferredNames, AreMarkedAndReplaceNoNameOfATable) {
  const Identification found{.events = {{.id = {0x53}, .name = "INST_INT_ST"},
                                        {.id = {0x54}, .name = "MAP_UOP"},
                                        {.id = {0x95}, .name = "DECODE_UOP"}}};
  EventTable table(find_chip("m1"));
  const auto verdict_on = [&](EventId id) {
    for (const TableCheck& check : check_table(found, table)) {
      if (check.id == id) return check.detail;
    }
    return std::string();
  };
  EXPECT_EQ(verdict_on({0x95}), "it counts as DECODE_UOP");
  EXPECT_EQ(verdict_on({0x96}), "the counts point to 0x53");
  add_inferred_names(found, table);
  EXPECT_EQ(table.at({0x53}).label(), "0x53");
  EXPECT_EQ(table.at({0x54}).label(), "MAP_UOP?");
  EXPECT_EQ(table.at({0x95}).label(), "INST_INT_LD");
}

TEST(MeaningsFile, AMistakeIsRefusedWithItsLine) {
  const std::map<std::string, std::string> mistakes = {{"class a = lod", "Did you mean load"},
                                                       {"class a = load |", "a word on each side"},
                                                       {"class load = store", "defined twice"},
                                                       {"amount a = load+1", "not defined above"},
                                                       {"amount a = load load", "not a sum"},
                                                       {"when a = load,", "not a sum"},
                                                       {"need load", "ends with ':'"},
                                                       {"event B", "what the event counts"},
                                                       {"selectors 12", "8 or 16"},
                                                       {"ned load : counts", "is not need, hold"}};
  for (const auto& mistake : mistakes) {
    const std::string text = "class load = load\nevent A : a\n" + mistake.first;
    const Failure failure = failure_of([&] { parse_meanings(text, "m.txt"); });
    EXPECT_THAT(failure.message, HasSubstr(mistake.second)) << mistake.first;
    EXPECT_EQ(failure.line, 3) << mistake.first;
  }
}

TEST(MeaningsFile, EveryBuiltInNameIsOneOfApples) {
  std::vector<EventTable> tables;
  for (const Chip& chip : known_chips()) tables.emplace_back(chip);
  for (const Meaning& meaning : built_in_meanings().events) {
    for (const std::string& name : {meaning.name, meaning.also}) {
      const auto has_it = [&](const EventTable& table) { return table.find(name).has_value(); };
      EXPECT_TRUE(name.empty() || std::any_of(tables.begin(), tables.end(), has_it)) << name;
    }
  }
}

TEST(StatedAmounts, AreNumbersRangesOrUnknown) {
  EXPECT_EQ(parse_amounts("a=1 B=0.5..2 c=3 c=?"),
            (Amounts{{"a", {1, 1}}, {"b", {0.5, 2}}, {"c", {}}}));
  for (const char* text : {"a", "=1", "a=", "a=-1", "a=2..1", "a=1..", "a = 1"}) {
    EXPECT_EQ(failure_of([&] { parse_amounts(text); }).kind, ErrorKind::Syntax) << text;
  }
}

}  // namespace
}  // namespace m1pmu

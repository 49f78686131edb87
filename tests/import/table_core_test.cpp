#include <gmock/gmock.h>

#include "import/events/event_database.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

const std::string kCoreTitles = "id\tname\tinferred\tchip\tcore\tmidr\tscramble\n";
const std::string kRowOfNewP = "0x7d\tINST_INT_ST\tyes\tunknown\tunknown-p\t0x611f0730\n";
const std::string kRowOfNewE = "0x31\tINST_INT_ST\tyes\tunknown\tunknown-e\t0x611f0720\n";

Source new_core(const std::string& core, const std::string& key, const std::string& value) {
  return {.chip = "unknown", .core = core, .machine = {{key, value}}};
}

EventTable table_on(const Source& source, const std::string& text) {
  EventList list = parse_event_spreadsheet(text, "t.tsv");
  keep_rows_of_core(list, source, "t.tsv");
  EventTable table(find_chip(source.chip));
  merge_event_list(table, list, "t.tsv");
  return table;
}

TEST(TableOfACore, HoldsForEveryRevisionOfItsPart) {
  const EventTable table =
      table_on(new_core("unknown-p", "midr", "0x612f0731"), kCoreTitles + kRowOfNewP);
  EXPECT_EQ(table.resolve("inst_int_st").id.value, 0x7d);
}

TEST(TableOfACore, IsRefusedOnAnyOtherEvenWithARowAddedByHand) {
  for (const Source& other :
       {new_core("unknown-p", "midr", "0x611f0830"), new_core("unknown-e", "midr", "0x611f0720"),
        new_core("unknown-p", "scramble", "7 of m1"), Source{.chip = "m1", .core = "firestorm"}}) {
    EXPECT_THAT(
        failure_of([&] { table_on(other, kCoreTitles + kRowOfNewP + "0x10\tMINE\n"); }).message,
        testing::HasSubstr("it describes core unknown-p (MIDR 0x611f0730)"));
  }
}

TEST(TableOfACore, KeepsToItsPartWhereTheTypeOfCoreIsNotKnown) {
  const std::string text = kCoreTitles + "0x7d\tMINE\tyes\tunknown\tunknown\t0x611f0730\n";
  EXPECT_TRUE(table_on(new_core("unknown", "midr", "0x611f0730"), text).find("mine"));
  EXPECT_THROW(table_on(new_core("unknown", "midr", "0x611f0720"), text), Error);
}

TEST(TableOfACore, CanBeJoinedWithAnothers) {
  const std::string both = kCoreTitles + kRowOfNewP + kCoreTitles + kRowOfNewE + "0x10\tMINE\n";
  const EventTable table = table_on(new_core("unknown-e", "midr", "0x611f0720"), both);
  EXPECT_EQ(table.resolve("inst_int_st").id.value, 0x31);
  EXPECT_EQ(table.resolve("mine").id.value, 0x10);
  EXPECT_EQ(chip_of_event_database(Scratch().write("t.tsv", both)), &unknown_chip());

  EventList list = parse_event_spreadsheet(both, "t.tsv");
  keep_rows_of_core(list, unknown_chip(), std::nullopt, "t.tsv");
  EXPECT_EQ(list.events.size(), 2);
  EXPECT_EQ(list.events.at(0).event.id.value, 0x7d);
}

TEST(TableOfACore, OneOfAnEarlierReleaseNamesNoCoreAndOpensWhole) {
  const std::string stored =
      "# Written by m1pmu from SIMULATED unknown unknown-p (backend sim): not measured on a chip\n"
      "# An inferred name was worked out from counts, and is not Apple's word.\n"
      "id\tname\tcounter_mask\tinferred\tdescription\tchip\n"
      "0x05\t\t0x3fc\t\tMay be CORE_ACTIVE_CYCLE\tunknown\n"
      "0x7d\tINST_INT_ST\t0x0e0\tyes\tRetired stores from integer registers\tunknown\n";
  const Source source = new_core("unknown-p", "scramble", "7 of m1");
  const EventTable table = table_on(source, stored);
  EXPECT_EQ(table.events().size(), 2);
  EXPECT_EQ(table.resolve("inst_int_st").counters.bits, 0x0e0);

  EventList list = parse_event_spreadsheet(stored, "t.tsv");
  keep_rows_of_core(list, source, "t.tsv");
  EXPECT_THAT(list.warnings, testing::ElementsAre(testing::HasSubstr("does not say which core")));
}

TEST(TableOfACore, AColumnOfThatTitleMayHoldSomethingElse) {
  const Source source{.chip = "m1", .core = "icestorm"};
  EXPECT_TRUE(table_on(source, "id,name,core\n0x53,MINE,both\n").find("mine"));
}

}  // namespace
}  // namespace m1pmu

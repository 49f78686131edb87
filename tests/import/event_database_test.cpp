#include "import/events/event_database.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <plist/plist.h>

#include <cstdlib>

#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

std::string kpep_xml(std::string_view name, std::string_view events) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict><key>name</key><string>{}</string>
<key>system</key><dict><key>cpu</key><dict>
<key>config_counters</key><integer>1020</integer>
<key>events</key><dict>{}</dict></dict></dict></dict></plist>)",
                     name, events);
}

constexpr std::string_view kKpepEvents = R"(
<key>FIXED_CYCLES</key><dict><key>fixed_counter</key><integer>0</integer>
  <key>counters_mask</key><integer>1</integer><key>fallback</key><string>TICKS</string></dict>
<key>TICKS</key><dict><key>number</key><integer>17</integer></dict>
<key>NEW_THING</key><dict><key>number</key><integer>2207</integer>
  <key>counters_mask</key><integer>224</integer><key>description</key><string>Things</string></dict>)";

std::string as_binary_plist(const std::string& xml) {
  plist_t root = nullptr;
  plist_from_xml(xml.data(), xml.size(), &root);
  char* bytes = nullptr;
  std::uint32_t size = 0;
  plist_to_bin(root, &bytes, &size);
  std::string binary(bytes, size);
  std::free(bytes);
  plist_free(root);
  return binary;
}

std::vector<std::string> merge_event_database(EventTable& table, const std::string& path) {
  return merge_event_list(table, read_event_list(path), path);
}

EventTable table_with(std::string_view chip, std::string_view database) {
  const Scratch scratch;
  EventTable table(find_chip(chip));
  merge_event_database(table, scratch.write("db", database));
  return table;
}

Failure database_failure(std::string_view database, std::string_view chip = "m1") {
  return failure_of([&] { table_with(chip, database); });
}

TEST(EventDatabase, ReadsANewChipsKpepFileInBothForms) {
  const std::string xml = kpep_xml("as9", kKpepEvents);
  for (const std::string& bytes : {xml, as_binary_plist(xml)}) {
    const Scratch scratch;
    EXPECT_EQ(chip_of_event_database(scratch.write("db", bytes)), &unknown_chip());
    const EventTable table = table_with("unknown", bytes);
    ASSERT_EQ(table.events().size(), 2U);
    EXPECT_EQ(table.cycles().id, EventId{0x11});
    EXPECT_EQ(table.cycles().counters, kProgrammableCounters);
    const Event thing = table.resolve("new_thing");
    EXPECT_EQ(thing.id, EventId{0x89f});
    EXPECT_EQ(to_string(thing.counters), "5-7");
    EXPECT_EQ(thing.description, "Things");
  }
}

TEST(EventDatabase, RefusesAnotherChipsTableAndIdsThatAreTooWide) {
  EXPECT_THAT(database_failure(kpep_xml("as4", kKpepEvents), "m3").message, HasSubstr("--chip m4"));
  EXPECT_THAT(database_failure(kpep_xml("as9", kKpepEvents)).message,
              HasSubstr("NEW_THING.number: id 0x89f is too wide"));
  EXPECT_THAT(database_failure("0x5b3\tA\t7\n").message, HasSubstr("too wide"));
}

TEST(EventDatabase, NamesTheDamagedKeyOfAPropertyList) {
  const auto with_entry = [](std::string_view entry) {
    return database_failure(kpep_xml("a14", fmt::format("<key>A</key>{}", entry))).message;
  };
  EXPECT_THAT(with_entry("<string/>"), HasSubstr("system.cpu.events.A: expected a dictionary"));
  EXPECT_THAT(with_entry("<dict><key>number</key><string>1</string></dict>"),
              HasSubstr("events.A.number: expected an integer"));
  EXPECT_THAT(with_entry("<dict><key>number</key><integer>-1</integer></dict>"),
              HasSubstr("events.A.number"));
  EXPECT_THAT(with_entry("<dict><key>number</key><integer>1</integer>"
                         "<key>counters_mask</key><integer>4096</integer></dict>"),
              HasSubstr("events.A.counters_mask"));
  EXPECT_THAT(database_failure("<plist><dict><key>system</key><dict/></dict></plist>").message,
              HasSubstr("system.cpu: missing"));
}

TEST(EventDatabase, RefusesAPropertyListThatIsCutShortOrNestsWithoutEnd) {
  const std::string xml = kpep_xml("a14", kKpepEvents);
  EXPECT_THAT(database_failure(xml.substr(0, 200)).message, HasSubstr("damaged"));
  EXPECT_THAT(database_failure(as_binary_plist(xml).substr(0, 100)).message, HasSubstr("damaged"));
  std::string deep = "<plist>";
  for (int i = 0; i < 100'000; ++i) deep += "<array>";
  EXPECT_THAT(database_failure(deep).message, HasSubstr("nests deeper"));
}

TEST(EventDatabase, RefusesASmallBinaryListThatExpandsWithoutEnd) {
  // Each array holds the next one twice.
  constexpr char kArrays = 50;
  std::string bytes = "bplist00";
  std::string offsets;
  for (char next = 1; next <= kArrays; ++next) {
    offsets += static_cast<char>(bytes.size());
    bytes += next < kArrays ? std::string{'\xa2', next, next} : "\xa0";
  }
  std::string trailer(32, '\0');
  trailer[6] = trailer[7] = 1;
  trailer[15] = kArrays;
  trailer[31] = static_cast<char>(bytes.size());
  EXPECT_THAT(database_failure(bytes + offsets + trailer).message, HasSubstr("expands"));
}

TEST(EventDatabase, ReadsTsvAsPeopleWriteIt) {
  for (const char* text :
       {"0x33\tMine\t5-7\n", "\xef\xbb\xbf# note\r\n\r\nr33\tMine\t5,6,7", "0x33 Mine 0xe0\n",
        "Name\tID\tcounter_mask\nMine\t0x33\t224\n", "\"0x33\"\t\"Mine\"\t\"5-7\"\n",
        "family\tid\tname\tcounters\nM1\t0x33\tMine\t5-7\nM4\t0x833\tMine\t7\n"}) {
    const Event event = table_with("m1", text).resolve("MINE");
    EXPECT_EQ(event.id, EventId{0x33}) << text;
    EXPECT_EQ(to_string(event.counters), "5-7") << text;
  }
}

TEST(EventDatabase, ReadsATableAsASpreadsheetSavesIt) {
  for (const char* text :
       {"id,name,counters,description\n0x54,MINE,\"2,5-7\",Uops\n",
        "Events, by id\n;;;\nid;name;counters;description\n0x54;MINE;2,5-7;Uops\n;;;\n",
        "0x54,MINE,\"2,5-7\",Uops", "0x54;MINE;2,5-7;Uops",
        "id name counters description\n0x54 MINE 2,5-7 Uops"}) {
    const Event event = table_with("m1", text).at({0x54});
    EXPECT_EQ(event.name, "MINE") << text;
    EXPECT_EQ(to_string(event.counters), "2,5-7") << text;
    EXPECT_EQ(event.description, "Uops") << text;
  }
  EXPECT_THAT(database_failure("0x54,MINE,2,5-7\n").message, HasSubstr("in quotes"));
}

TEST(EventDatabase, ReadsWhichNamesAreInferred) {
  const EventTable table =
      table_with("unknown", "id\tname\tinferred\n0x01\tA\tyes\n0x02\tB\tFALSE\n0x03\tC?\n");
  EXPECT_EQ(table.resolve("a").label(), "A?");
  EXPECT_EQ(table.resolve("b").label(), "B");
  EXPECT_EQ(table.resolve("c").label(), "C?");
  EXPECT_EQ(database_failure("id\tname\tinferred\n0x33\tA\tperhaps\n").line, 2);
}

TEST(EventDatabase, RefusesATableWithAnotherChipsNumberingAndWarnsOfACorrection) {
  EXPECT_THAT(database_failure("0x8d\tINST_BRANCH\n", "m4").message, HasSubstr("--chip m1"));
  EXPECT_THAT(database_failure("0x31\tINST_ALL\n0x32\tINST_LDST\n0x33\tMAP_STALL\n").message,
              HasSubstr("--chip unknown"));
  const Scratch scratch;
  EventTable table(find_chip("m1"));
  EXPECT_THAT(merge_event_database(table, scratch.write("db", "0x33\tINST_LDST\n")),
              ::testing::ElementsAre(HasSubstr("INST_LDST is 0x33 here, but 0x9b on chip m1")));
  EXPECT_EQ(table.resolve("inst_ldst").id, EventId{0x33});
}

std::filesystem::path real_kpep(const std::string& name) {
  return corpus_folder().value() / "more/kpep" / (name + ".plist");
}

TEST(RealKpep, AgreesWithTheBuiltInTableOfItsChip) {
  SKIP_WITHOUT_CORPUS();
  for (const auto& [file, chip, count] : {std::tuple("a14", "m1", 59),
                                          {"a15", "m2", 58},
                                          {"as1", "m3", 61},
                                          {"as3", "m3", 61},
                                          {"as4", "m4", 61}}) {
    SCOPED_TRACE(file);
    EXPECT_EQ(chip_of_event_database(real_kpep(file)), &find_chip(chip));
    EventTable built_in(find_chip(chip));
    EventTable read(unknown_chip());
    EXPECT_EQ(merge_event_database(read, real_kpep(file)).size(), 1U);
    EXPECT_EQ(std::ssize(read.events()), count);
    for (const Event& event : read.events()) {
      const Event known = built_in.at(event.id);
      EXPECT_EQ(event.name, known.name);
      EXPECT_EQ(event.counters, known.counters) << event.name;
      EXPECT_EQ(event.fixed_counter, known.fixed_counter) << event.name;
    }
    EXPECT_THAT(merge_event_database(built_in, real_kpep(file)), ::testing::IsEmpty());
  }
}

TEST(RealKpep, OfAnIntelProcessorIsRefused) {
  SKIP_WITHOUT_CORPUS();
  for (const char* file : {"skylake", "haswell"}) {
    EventTable table(unknown_chip());
    EXPECT_THAT(failure_of([&] { merge_event_database(table, real_kpep(file)); }).message,
                HasSubstr("not for Apple silicon"));
  }
}

TEST(RealKpep, UnderAnUnknownNameIsJudgedByItsIds) {
  SKIP_WITHOUT_CORPUS();
  std::string bytes = read_bytes(real_kpep("as1"), 1 << 20);
  bytes.replace(bytes.find("as1"), 3, "as2");
  EXPECT_THAT(database_failure(bytes, "m4").message, HasSubstr("contradict"));
  EXPECT_THAT(database_failure(bytes, "m4").message, HasSubstr("--chip m3"));
  EXPECT_EQ(table_with("m3", bytes).resolve("inst_branch").id, EventId{0x8d});
}

TEST(RealKpep, OfAPhoneIsWarnedOfAndWidensNoCounters) {
  SKIP_WITHOUT_CORPUS();
  EventTable table(find_chip("m1"));
  EXPECT_THAT(merge_event_database(table, real_kpep("a11")),
              ::testing::ElementsAre(HasSubstr("chip 'a11', not m1")));
  EXPECT_EQ(to_string(table.resolve("INST_INT_ALU").counters), "7");
}

TEST(EventDatabase, KeepsWhatATsvRowLeavesOut) {
  const EventTable table = table_with("m1", "0x96\t-\t5-7\n0x9b\tMEMORY\n");
  EXPECT_EQ(to_string(table.resolve("INST_INT_ST").counters), "5-7");
  EXPECT_EQ(to_string(table.resolve("MEMORY").counters), "7");
}

TEST(EventDatabase, NamesTheLineOfABadTsvRow) {
  for (const char* row : {"33\tB\t7", "0x00\tB\t7", "0x34\tB\t12", "0x34\tB\t0-1", "0x34\tB,C\t7",
                          "0x34\trbf\t7", "0x34\ta\t7", "0x12345\tB\t7"}) {
    const Failure failure = database_failure(fmt::format("0x33\tA\t7\n{}\n", row));
    EXPECT_EQ(failure.kind, ErrorKind::Recording) << row;
    EXPECT_EQ(failure.line, 2) << row;
  }
  EXPECT_THAT(database_failure("").message, HasSubstr("lists no event"));
}

}  // namespace
}  // namespace m1pmu

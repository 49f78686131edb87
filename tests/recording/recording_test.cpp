#include <gmock/gmock.h>

#include <set>

#include "base/random.h"
#include "recording/file.h"
#include "recording/line.h"
#include "recording/packed.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Source sample_source(std::string core = "firestorm") {
  return {"sim", "m1", std::move(core), "", 7, {{"noise", "1"}}};
}

Entry sample_entry(const std::string& name, std::uint64_t count = 5) {
  Entry entry{.name = name, .tally = {.runs = 3}};
  entry.measurements.push_back({.name = name + "/real", .counts = {.cycles = {count}}});
  return entry;
}

Entry entry_with_every_member() {
  const Counts counts{
      {1, 2}, {3}, {{{0x5b3}, 7, {0, UINT64_MAX}}, {{2}, {}, Samples(40, 9)}}, IdSet({1}, {0xff})};
  const Failure failure{ErrorKind::Fault, "a \"bad\"\naddress", "a.s", 4, FaultKind::Trap};
  Measurement measurement{"n/real", "nop",       {0xd503201f, 0}, 1.5, -3, failure, counts, "group",
                          "uops",   "mov x0, 1", "fused",         10,  8,  3,       100};
  measurement.purpose = {TestRole::Mix, Values::NotTaken,     true, {2, "x1"}, {1, "x0"},
                         true,          {"mul", 4, "add", 30}};
  measurement.spacing = CallSpacing::Fenced;
  measurement.elements = 16;
  return {ScanEntry{{{"cycles"}, {"ipc"}}, "N", "bytes", {"ipc"}},
          "n\u00a0\u00e9",
          "text\r\n",
          {{{"N", -1}},
           "f",
           {"N"},
           "N/4",
           0.5,
           "0123abcd",
           {{"flags", "-O2"}},
           "f(1)",
           "zeros",
           "a call",
           {"w"},
           {"a"}},
          {9, 2, 1, ClockRate{3e9, 2e9, 3.2e9, 7, 1 << 24}},
          failure,
          {measurement},
          {counts, true, {{-3, counts}}, counts, counts, {36}}};
}

std::string two_entry_text() {
  return encode_line(sample_source()) + encode_line(sample_entry("a")) +
         encode_line(sample_entry("b"));
}

std::vector<std::string> entry_names(const Recording& recording) {
  std::vector<std::string> names;
  names.reserve(recording.entries.size());
  for (const Entry& entry : recording.entries) names.push_back(entry.name);
  return names;
}

Failure refusal_of(const std::string& text) {
  Failure failure = failure_of([&] { parse_recording(text, "r.jsonl"); });
  EXPECT_EQ(failure.kind, ErrorKind::Recording);
  EXPECT_EQ(failure.file, "r.jsonl");
  return failure;
}

TEST(IdSet, AgreesWithAPlainSet) {
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    std::array<IdSet, 2> sets;
    std::array<std::set<EventId>, 2> plain;
    for (int step = 0; step < 20; ++step) {
      const int first = 0xffa0 + static_cast<int>(random.below(0x60));
      const int last = std::min(0xffff, first + static_cast<int>(random.below(8)));
      sets[step % 2].insert({std::uint16_t(first)}, {std::uint16_t(last)});
      for (int id = first; id <= last; ++id) plain[step % 2].insert({std::uint16_t(id)});
    }
    EXPECT_EQ(sets[0].list(), std::vector(plain[0].begin(), plain[0].end()));
    EXPECT_EQ(parse_id_set(to_string(sets[0])), sets[0]);
    std::erase_if(plain[0], [&](EventId id) { return !sets[1].contains(id); });
    EXPECT_EQ(sets[0].intersection(sets[1]).list(), std::vector(plain[0].begin(), plain[0].end()));
  }
}

TEST(Packed, WritesRunsOfEqualCountsOnce) {
  EXPECT_EQ(pack_series({{0x95}, 5, {1005, 1004, 1004, 1004}}), "0x95@5 1005 1004*3");
}

TEST(Packed, RefusesMalformedCounts) {
  for (const char* text :
       {"1 x", "-1", "1.5", "1*0", "1*", "1*17", "1  2", "18446744073709551616"}) {
    EXPECT_FALSE(unpack_samples(text)) << text;
  }
  for (const char* text : {"95 1", "0x10000 1", "0x95@10 1", "0x95@-1 1", "0x95:1"}) {
    EXPECT_FALSE(unpack_series(text)) << text;
  }
}

TEST(Recording, KeepsEveryMemberThroughAFile) {
  const Scratch scratch;
  {
    RecordingWriter writer(scratch.path("r"), IfExists::Refuse);
    writer.begin(sample_source());
    writer.append(entry_with_every_member());
  }
  const RecordingFile file = read_recording(scratch.path("r"));
  ASSERT_EQ(file.parts.size(), 1U);
  EXPECT_TRUE(file.parts[0].source == sample_source());
  EXPECT_TRUE(file.parts[0].entries.at(0) == entry_with_every_member());
}

TEST(Recording, GivesItsWholeLinesAndAWarningWhereverTheLastIsTorn) {
  const std::string text = two_entry_text();
  for (std::size_t size = text.rfind("\n{") + 2; size < text.size() - 1; ++size) {
    const RecordingFile file = parse_recording(text.substr(0, size), "r");
    EXPECT_THAT(entry_names(file.parts.at(0)), ElementsAre("a"));
    EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("r:3: the last line")));
  }
}

TEST(Recording, RefusesADamagedLineInTheMiddle) {
  const Failure failure =
      refusal_of(encode_line(sample_source()) + "{\"kind\":\n" + encode_line(sample_entry("a")));
  EXPECT_EQ(failure.line, 2);
}

TEST(Recording, JoinedByCatKeepsCoresApartAndBothOfTwoNamesakes) {
  const std::string other = encode_line(sample_source("icestorm")) + encode_line(sample_entry("e"));
  const RecordingFile file = parse_recording(two_entry_text() + other + two_entry_text(), "r");
  ASSERT_EQ(file.parts.size(), 2U);
  EXPECT_THAT(entry_names(file.parts[0]), ElementsAre("a", "b", "a~2", "b~2"));
  EXPECT_EQ(file.parts[0].entries.at(2).section, 1U);
  EXPECT_TRUE(find_measurement(file.parts[0], "b~2/real"));
  EXPECT_THAT(entry_names(file.parts[1]), ElementsAre("e"));
}

TEST(Recording, JoinedByCatKeepsScrambledChipsApart) {
  Source scrambled = sample_source();
  scrambled.machine["scramble"] = "3";
  EXPECT_EQ(parse_recording(two_entry_text() + encode_line(scrambled), "r").parts.size(), 2U);
}

TEST(Recording, JoinedByCatSurvivesATornFirstHalf) {
  const std::string text = two_entry_text();
  const RecordingFile file = parse_recording(text.substr(0, text.size() - 9) + text, "r");
  EXPECT_THAT(entry_names(file.parts.at(0)), ElementsAre("a", "a~2", "b"));
  EXPECT_EQ(file.warnings.size(), 1U);
}

TEST(Recording, ReadsTheSameHoweverAnEditorSavedIt) {
  const std::string clean = encode_line(sample_source()) + encode_line(entry_with_every_member());
  std::string crlf;
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) {
    crlf += c == '\n' ? "\r\n\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  const Scratch scratch;
  for (const std::string& saved :
       {crlf, utf16, "\xef\xbb\xbf" + clean, clean.substr(0, clean.size() - 1), "\n \n" + clean}) {
    const RecordingFile file = read_recording(scratch.write("r", saved));
    EXPECT_TRUE(file.parts.at(0).entries.at(0) == entry_with_every_member());
    EXPECT_TRUE(file.warnings.empty());
  }
}

TEST(Recording, NamesTheCauseOfWhatItCannotRead) {
  const std::string header = encode_line(sample_source());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty"},
      {"hello\n", "not a recording"},
      {R"({"m1pmu_recording":4,"backend":[]})", "format version 4, from a newer m1pmu"},
      {R"({"M1PMU_RECORDING":1})", "upper case"},
      {"{\n  \"source\": {}\n}\n", "indented"},
      {R"({"source":{},"results":[]})", "--json"},
      {header + std::string(100'000, '['), "nests deeper"},
      {header + R"({"kind":"pair","name":"a"})", "the real side and the fake one"},
      {R"({"m1pmu_recording":2,"backend":"sim","chip":"m1","core":"firestorm"})"
       "\n"
       R"({"kind":"poem","name":"a"})",
       "\"kind\" is 'poem'"},
      {header + R"({"kind":"single","name":"a","runs":-1})", "\"runs\""},
      {header + R"({"kind":"single","name":"a","expect":0})", "\"expect\""},
      {header + R"({"kind":"single","name":"a","measurements":[{"repetitions":0}]})",
       "repetitions"},
      {header + R"({"kind":"single","name":"a","harness":{"cycles":"1*999999999"}})", "\"cycles\""},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text).message, HasSubstr(cause));
}

TEST(Recording, AFileWithoutEndIsRefusedLongBeforeTheLimitOnItsSize) {
  EXPECT_THAT(failure_of([] { read_recording("/dev/zero"); }).message,
              HasSubstr("a line is longer than the limit of 256 MiB"));
  EXPECT_EQ(failure_of([] { read_recording("/dev/urandom"); }).kind, ErrorKind::Recording);
}

TEST(Recording, KeepsWhatEachKindOfEntryAloneHas) {
  const AskedFor asked{{"cycles"}, {"ipc"}};
  const ProgramEntry program{
      {"ipc"}, {{"wall_time", "ns", {5}, 2, 1}}, {{1}, {2}, {3}, {4}, {{"sum", {5}}}}};
  for (const EntryKind& kind : std::vector<EntryKind>{
           SurveyEntry{}, ControlEntry{{"0x01-0x09"}}, PairEntry{asked}, SingleEntry{asked},
           TimelineEntry{asked}, FormEntry{"add"}, BlockersEntry{}, ReadingEntry{"br"}, program,
           FusionEntry{{0xd503201f}, "known"}}) {
    const Entry entry{.kind = kind, .name = "a", .failure = Failure{}};
    EXPECT_TRUE(std::get<Entry>(decode_line(encode_line(entry)).value()) == entry) << name_of(kind);
  }
}

TEST(Recording, LeavesOutAKindThatALaterReleaseAdded) {
  const std::string later = R"({"kind":"sonnet","name":"a","runs":[]})"
                            "\n";
  const RecordingFile file = parse_recording(two_entry_text() + later + later, "r");
  EXPECT_THAT(entry_names(file.parts.at(0)), ElementsAre("a", "b"));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("r:4: \"kind\" is 'sonnet'")));
}

TEST(Recording, IgnoresKeysThatItDoesNotKnow) {
  const std::string text =
      encode_line(sample_source()) + R"({"kind":"single","name":"a","new":[1]})";
  EXPECT_THAT(entry_names(parse_recording(text, "r").parts.at(0)), ElementsAre("a"));
}

TEST(RecordingWriter, AppendsAfterTheLastWholeLineAndReplacesWhatWasRunAgain) {
  const Scratch scratch;
  const std::string text = two_entry_text();
  for (const std::size_t cut : {0, 1, 9}) {
    const std::string path = scratch.write("r", text.substr(0, text.size() - cut));
    RecordingWriter writer(path, IfExists::Append);
    writer.begin(sample_source());
    writer.append(sample_entry("b", 6));
    const RecordingFile file = read_recording(path);
    EXPECT_TRUE(file.warnings.empty());
    EXPECT_THAT(entry_names(file.parts.at(0)), ElementsAre("a", "b"));
    EXPECT_TRUE(file.parts[0].entries.at(1) == sample_entry("b", 6));
  }
}

TEST(RecordingWriter, DoesNotOverwriteAFileUnasked) {
  const Scratch scratch;
  const std::string path = scratch.write("r", "precious");
  EXPECT_THAT(failure_of([&] { RecordingWriter(path, IfExists::Refuse); }).message,
              HasSubstr("--force"));
  EXPECT_EQ(scratch.read("r"), "precious");
}

}  // namespace
}  // namespace m1pmu

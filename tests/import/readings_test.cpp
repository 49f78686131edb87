// The pages and runs here are made up, in the shape of the published ones.

#include "import/readings/readings.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "import/readings/applecpu_page.h"
#include "import/readings/m1_pmu_test.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string made_up_page(std::string_view core = "Firestorm", std::string_view code = "nop") {
  return fmt::format(
      "<html><head><title>{0}: X measurements</title></head><body><h1>X &amp; Y</h1>\n"
      "<h2>Test 1: uops</h2><p>Code:</p><pre>  {2}</pre><p>(no loop instructions)</p>\n"
      "<h3>1000 unrolls and 1 iteration</h3><p>{1} non-zero counters</p>\n"
      "<table><thead><tr><td>cycle (02)</td><td>5a</td></tr></thead>\n"
      "<tr><td>3030</td><td>7</td></tr><tr><td>3031</td><td>0</td></tr></table>\n"
      "<h2>Test 2: Latency 1->2</h2><p>Count: 2</p><p>Chain cycles: 3</p><p>Code:</p>\n"
      "<pre>  {2}\n  {2}</pre><p>Initialization</p><div><pre>  mov x0, 1</pre></div>\n"
      "<p>(fused SUBS/B.cc loop)</p><h3>100 unrolls and 50 iterations</h3>\n"
      "<p>{1} non-zero counters</p><table><thead><tr><td>cycle (02)</td></tr></thead>\n"
      "<tr><td>5000</td></tr></table></body></html>",
      core, core == "Firestorm" ? "All" : "Recorded", code);
}

std::string with_text_replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

constexpr const char* kMadeUpRun =
    "evt,1,1,10,10,1001,1001\n00,0,0,0,0,0,0\n02,50,60,0,0,2050,1060\nc5,0,0,0,0,0,0\n";

TEST(ApplecpuPage, GivesEachTableItsTestsTextAndSize) {
  const Entry page = parse_applecpu_page(made_up_page(), "X_64", "f").entry;
  EXPECT_EQ(page.text, "X & Y");
  EXPECT_EQ(family_of(page.kind), "x");
  ASSERT_EQ(page.measurements.size(), 2U);
  EXPECT_EQ(page.measurements[0].name, "X_64");
  EXPECT_THAT(page.measurements[0].counts.cycles, ElementsAre(3030, 3031));
  const Measurement& test = page.measurements[1];
  EXPECT_EQ(test.name, "X_64/2-100x50");
  EXPECT_EQ(test.title, "Latency 1->2");
  EXPECT_EQ(test.text, "nop\nnop");
  EXPECT_EQ(test.setup, "mov x0, 1");
  EXPECT_EQ(test.repetitions, 5000);
  EXPECT_EQ(test.turns, 50U);
  EXPECT_EQ(test.copies, 2U);
  EXPECT_EQ(test.chain_cycles, 3);
}

TEST(ApplecpuPage, IsRefusedWhereverItIsCutShort) {
  const std::string page = made_up_page();
  for (std::size_t size = 0; size < page.find("</body>"); size += 7) {
    EXPECT_EQ(failure_of([&] { parse_applecpu_page(page.substr(0, size), "X", "f"); }).kind,
              ErrorKind::Recording);
  }
}

TEST(ApplecpuPage, NamesTheLineAndTheFault) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"3031", "-1", "not a whole number"},
      {"<td>7</td>", "", "too few cells"},
      {"<td>5a</td>", "<td>02</td>", "two columns"},
      {"<td>5a</td>", "<td>zz</td>", "no id"},
      {"1000 unrolls", "0 unrolls", "not a possible size"}};
  for (const auto& one : cases) {
    const std::string page = with_text_replaced(made_up_page(), one[0], one[1]);
    const Failure failure = failure_of([&] { parse_applecpu_page(page, "X", "f"); });
    EXPECT_THAT(failure.message, HasSubstr(one[2]));
    EXPECT_GE(failure.line, 3);
  }
}

TEST(PmuTestRun, NamesTheLineAndTheFault) {
  const std::vector<std::array<std::string, 3>> cases = {{"2050", "x", "not a whole number"},
                                                         {",2050", "", "6 cells"},
                                                         {"c5", "02", "two rows"},
                                                         {"c5", "1c5", "not an id"},
                                                         {"evt,", "evt;", "commas"},
                                                         {"1001,1001", "1,1", "should rise"}};
  for (const auto& one : cases) {
    const std::string run = with_text_replaced(kMadeUpRun, one[0], one[1]);
    const Failure failure = failure_of([&] { parse_pmu_test_run(run, "f"); });
    EXPECT_THAT(failure.message, HasSubstr(one[2]));
    EXPECT_TRUE(failure.line);
  }
}

TEST(ImportReadings, TellsZeroFromNotMeasuredAndMarksControls) {
  const Scratch clone;
  clone.write("firestorm.html", "<html>an overview</html>");
  clone.write("measurements/firestorm/X.html", made_up_page());
  clone.write("measurements/icestorm/X.html", made_up_page("Icestorm"));
  for (const char* folder : {"", "measurements"}) {
    const ImportedReadings readings = import_readings(clone.path(folder));
    ASSERT_EQ(readings.parts.size(), 2U);
    EXPECT_TRUE(readings.failures.empty());
    const Measurement& firestorm = readings.parts[0].entries.at(0).measurements.at(1);
    const Measurement& icestorm = readings.parts[1].entries.at(0).measurements.at(1);
    EXPECT_EQ(to_string(firestorm.counts.swept), "0x01-0xff");
    EXPECT_EQ(to_string(icestorm.counts.swept), "0x02,0x5a");
    EXPECT_THAT(firestorm.code, ElementsAre(0xd503201f, 0xd503201f));
    EXPECT_EQ(firestorm.control, "X");
  }
}

TEST(ImportReadings, KeepsTheCountsOfCodeThatDoesNotAssembleAndGoesOnPastABadPage) {
  const Scratch folder;
  folder.write("firestorm/A.html", "damaged");
  folder.write("firestorm/B.html", made_up_page("Firestorm", "frobnicate x0"));
  const ImportedReadings readings = import_readings(folder.path());
  EXPECT_THAT(readings.failures.at(0).file, testing::EndsWith("A.html"));
  const Measurement& kept = readings.parts.at(0).entries.at(0).measurements.at(0);
  EXPECT_TRUE(kept.code.empty());
  EXPECT_EQ(kept.counts.series.size(), 2U);
}

TEST(ImportReadings, TakesIcestormFromTheFirstColumnOfTheLastPair) {
  const Scratch clone;
  for (const char* run : {"0", "1", "2"}) {
    clone.write(fmt::format("data/test_mulx_4/{}.csv", run), kMadeUpRun);
  }
  clone.write("data/notes.csv", "other files are passed over");
  const ImportedReadings readings = import_readings(clone.path(), {.runs = 2});
  const Recording& icestorm = readings.parts.at(1);
  EXPECT_EQ(icestorm.source.core, "icestorm");
  const Entry& entry = icestorm.entries.at(0);
  EXPECT_EQ(entry.name, "mulx_4");
  EXPECT_THAT(entry.harness.cycles, ElementsAre(50, 50));
  const Measurement& measurement = entry.measurements.at(0);
  EXPECT_THAT(measurement.counts.cycles, ElementsAre(2050, 2050));
  EXPECT_EQ(measurement.repetitions, 1000);
  EXPECT_EQ(to_string(measurement.counts.swept), "0x02,0xc5");
  EXPECT_FALSE(measurement.control.empty());
  EXPECT_THAT(readings.notes, ElementsAre(HasSubstr("--runs")));
}

TEST(ImportReadings, LeadsWithTheFirstFaultWhenNoFileCanBeRead) {
  const Scratch folder;
  folder.write("test_a/0.csv", "evt;1;1\n");
  const Failure failure = failure_of([&] { import_readings(folder.path()); });
  EXPECT_THAT(failure.describe(), HasSubstr("0.csv:1: not a whole run"));
}

TEST(ImportReadings, SaysWhatItLookedForInAFolderWithNone) {
  const Scratch empty;
  EXPECT_THAT(failure_of([&] { import_readings(empty.path()); }).message, HasSubstr("N.csv"));
}

}  // namespace
}  // namespace m1pmu

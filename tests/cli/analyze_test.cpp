#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Simulated, by the first release. It is never written again: later releases must still read it.
std::string stored_recording() { return source_folder() / "tests/recording/version-1.jsonl"; }

TEST(AnalyzeCommand, ReadsEveryKindOfResultInAStoredRecordingOfVersionOne) {
  const CliResult result = run_cli({"analyze", stored_recording(), "--json"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "");
  const nlohmann::json results = result.json().at("results");
  const nlohmann::json events = find_by(results, "name", "int-load").at("events");
  EXPECT_EQ(find_by(events, "id", "0x95").at("verdict"), "hit");
  EXPECT_EQ(find_by(events, "id", "0x95").at("counters"), nlohmann::json({5, 6, 7}));
  EXPECT_EQ(find_by(events, "id", "0x02").at("verdict"), "timing");
  EXPECT_EQ(find_by(results, "name", "typo").at("error").at("line"), 2);
  EXPECT_EQ(find_by(results, "name", "int-store").at("events").at(0).at("value"), 1.0);
  EXPECT_EQ(find_by(results, "name", "return-stack").at("knees").size(), 1U);
  EXPECT_FALSE(find_by(results, "name", "load-miss").at("series").empty());
}

TEST(AnalyzeCommand, ComparesSidesByNameAndFailsOnlyThePairWithAWrongOne) {
  const CliResult result =
      run_cli({"analyze", stored_recording(), "--json", "--pair", "int-load/fake:int-load/real",
               "--pair", "int-load:x", "--pair", "int-load/reel:int-load/fake"});
  EXPECT_EQ(result.status, 1);
  const nlohmann::json results = result.json().at("results");
  EXPECT_EQ(results.at(0).at("name"), "int-load/fake:int-load/real");
  EXPECT_EQ(find_by(results[0].at("events"), "id", "0x95").at("delta"), -1.0);
  EXPECT_THAT(results.at(1).at("error").at("message"), HasSubstr("name one side"));
  EXPECT_THAT(results.at(2).at("error").at("message"), HasSubstr("int-load/real"));
}

TEST(AnalyzeCommand, DoesNotSayThatAnEventItNeverMeasuredCountsNothing) {
  const CliResult result = run_cli(
      {"analyze", stored_recording(), "--pair", "int-load/real:int-load/fake", "-e", "0xbf"});
  EXPECT_THAT(result.out, HasSubstr("not measured"));
}

TEST(AnalyzeCommand, SaysWhichResultsAChoiceOfEventsDoesNotNarrow) {
  EXPECT_THAT(run_cli({"analyze", stored_recording(), "-e", "0x95"}).err,
              HasSubstr("-e narrows only pairs and scans"));
}

TEST(AnalyzeCommand, WarnsOfSidesThatDifferByManyInstructions) {
  const Scratch scratch;
  scratch.write("test_a/0.csv", "evt,10,10\n8c,710,710\n");
  scratch.write("test_b/0.csv", "evt,10,10\n8c,10,10\n");
  run_cli({"import", scratch.path(), "-o", scratch.path("r")});
  EXPECT_THAT(run_cli({"analyze", scratch.path("r"), "--pair", "a:b"}).err,
              HasSubstr("the real side runs 70 more instructions"));
}

TEST(AnalyzeCommand, ExitsWithTwoForAnUnusableRecordingOrAWrongCommandLine) {
  const Scratch scratch;
  EXPECT_EQ(run_cli({"analyze", scratch.path("absent")}).status, 2);
  EXPECT_EQ(run_cli({"analyze", scratch.path()}).status, 2);
  EXPECT_EQ(run_cli({"analyze", scratch.write("text", "hello\n")}).status, 2);
  EXPECT_EQ(run_cli({"analyze", stored_recording(), "--pair", "int-load/real"}).status, 2);
  EXPECT_EQ(run_cli({"analyze", stored_recording(), "--core", "e"}).status, 2);
}

TEST(ImportCommand, WritesARecordingWhoseNamesAnalyzeListsAndCompares) {
  const Scratch scratch;
  for (const std::string run : {"0", "1", "2"}) {
    scratch.write("data/test_a/" + run + ".csv", "evt,100,100\n02,900,800\nc5,50,100\n");
    scratch.write("data/test_b/" + run + ".csv", "evt,100,100\n02,100,100\nc5,0,0\n");
  }
  scratch.write("data/test_b/3.csv", "evt,100,100\n02,1");
  const std::string recording = scratch.path("r");
  const CliResult imported = run_cli({"import", scratch.path(), "-o", recording});
  EXPECT_EQ(imported.status, 1);
  EXPECT_THAT(imported.err, HasSubstr("3.csv:2"));
  EXPECT_EQ(run_cli({"import", scratch.path(), "-o", recording}).status, 2);

  const nlohmann::json listing = run_cli({"analyze", recording, "--json"}).json();
  EXPECT_THAT(keys_of(listing), ElementsAre("measurements", "results", "source"));
  EXPECT_EQ(listing.at("measurements"), nlohmann::json::array({"a", "b"}));

  const CliResult compared =
      run_cli({"analyze", recording, "--pair", "a:b", "--core", "e", "--json"});
  EXPECT_THAT(compared.err, HasSubstr("no timing controls"));
  const nlohmann::json event = compared.json().at("results").at(0).at("events").at(0);
  EXPECT_EQ(event.at("verdict"), "only");
  EXPECT_EQ(event.at("real"), 0.5);
  EXPECT_TRUE(event.at("counters").is_null());
}

TEST(ImportCommand, GivesRealMissesAndCurves) {
  SKIP_WITHOUT_CORPUS();
  const CliResult result =
      run_cli({"analyze", m1_pmu_test_recording(), "--pair", "br_randomize:br_regular", "--scan",
               "mem_load6_page_randomize", "-e", "0xc1,0xc5", "--json"});
  EXPECT_EQ(result.status, 0);
  const nlohmann::json json = result.json();
  EXPECT_EQ(json.at("source").at("backend"), "import");
  EXPECT_EQ(json.at("results").at(0).at("events").at(0).at("id"), "0xc5");
  EXPECT_FALSE(json.at("results").at(1).at("knees").empty());
}

}  // namespace
}  // namespace m1pmu

// Release 1.0.0 made the recordings of tests/recording/version-1, on the simulator and from made-up
// readings. The .json file beside each is what `analyze --json` showed of it then.

#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

// A later release may show more keys, but every value that was shown must still be.
void expect_still_shown(const std::string& name, std::vector<std::string> arguments = {}) {
  const std::string stored = source_folder() / "tests/recording/version-1" / name;
  arguments.insert(arguments.begin(), {"analyze", stored + ".jsonl", "--json"});
  const CliResult result = run_cli(arguments);
  ASSERT_EQ(result.status, 0) << result.err;
  const auto then = nlohmann::json::parse(read_bytes(stored + ".json", 1 << 20));
  for (const nlohmann::json& change : nlohmann::json::diff(then, result.json())) {
    const bool adds_a_key =
        change["op"] == "add" && !change["path"].get<std::string>().ends_with("/-");
    // Corrected since: a single sample gave an interval of no width, and now gives none.
    const nlohmann::json::json_pointer path(change["path"]);
    const bool corrected = path.back() == "interval" && change["op"] == "replace" &&
                           change["value"].is_null() &&
                           then.at(path.parent_pointer()).at("samples") == 1;
    EXPECT_TRUE(adds_a_key || corrected) << change;
  }
}

TEST(StoredRecordings, ASweepShowsWhatItShowed) { expect_still_shown("sweep"); }
TEST(StoredRecordings, AScanShowsWhatItShowed) { expect_still_shown("scan"); }
TEST(StoredRecordings, ATimelineShowsWhatItShowed) { expect_still_shown("timeline"); }
TEST(StoredRecordings, AMeasurementShowsWhatItShowed) { expect_still_shown("measure"); }

TEST(StoredRecordings, AnImportShowsWhatItShowed) {
  expect_still_shown("import", {"--core", "p", "--pair", "MADE_LDR:MADE_NOP", "--pair",
                                "made_random:made_regular"});
}

}  // namespace
}  // namespace m1pmu

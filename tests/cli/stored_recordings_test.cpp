// Release 1.0.0 made the recordings of tests/recording/version-1, and release 1.1.0 those of
// version-2, on the simulator and from made-up readings. The .json files beside them are what
// `analyze --json` showed of them then. Those of version-3 have the kinds that 1.2.0 added.
// The samples of the profile among them are made up.

#include <gmock/gmock.h>

#include <set>

#include "recording/file.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

struct StoredCase {
  int version;
  std::string recording;
  std::string shown = recording;
  std::vector<std::string> options;
  int status = 0;

  std::filesystem::path folder() const {
    return source_folder() / ("tests/recording/version-" + std::to_string(version));
  }
  std::filesystem::path path() const { return folder() / (recording + ".jsonl"); }
  CliResult analyze(const std::filesystem::path& file) const {
    std::vector<std::string> arguments = {"analyze", file, "--json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run_cli(arguments);
  }
};

void PrintTo(const StoredCase& one, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << one.version << '/' << one.shown;
}

std::vector<StoredCase> stored_cases() {
  const std::vector<std::string> pairs = {
      "--core", "p", "--pair", "MADE_LDR:MADE_NOP", "--pair", "made_random:made_regular"};
  return {{1, "sweep"},
          {1, "survey"},
          {1, "scan"},
          {1, "timeline"},
          {1, "measure"},
          {1, "import", "import", pairs},
          {2, "sweep"},
          {2, "survey"},
          {2, "scan"},
          {2, "timeline"},
          {.version = 2, .recording = "measure", .status = 1},
          {.version = 2, .recording = "table", .status = 1},
          {2, "table", "table-table", {"--table"}, 1},
          {2, "stat"},
          {2, "counts"},
          {2, "import", "import", pairs},
          {2, "import", "import-names", {"--core", "p"}},
          {2, "import", "import-table", {"--core", "p", "--table"}},
          {3, "fusion"},
          {3, "profile"}};
}

class StoredRecording : public testing::TestWithParam<StoredCase> {};

// A later release may show more keys, but every value that was shown must still be.
TEST_P(StoredRecording, ShowsWhatItShowed) {
  const StoredCase& stored = GetParam();
  const CliResult result = stored.analyze(stored.path());
  ASSERT_EQ(result.status, stored.status) << result.err;
  const auto then =
      nlohmann::json::parse(read_bytes(stored.folder() / (stored.shown + ".json"), 1 << 20));
  for (const nlohmann::json& change : nlohmann::json::diff(then, result.json())) {
    const bool adds_a_key =
        change["op"] == "add" && !change["path"].get<std::string>().ends_with("/-");
    // Corrected since: a single sample gave an interval of no width, and now gives none.
    const nlohmann::json::json_pointer path(change["path"]);
    const bool corrected = path.back() == "interval" && change["op"] == "replace" &&
                           change["value"].is_null() &&
                           then.at(path.parent_pointer()).at("samples") == 1;
    // The sentence under the shares now goes on to say what to try.
    const bool adds_advice =
        path.back() == "sentence" && change["op"] == "replace" &&
        change["value"].get<std::string>().starts_with(then.at(path).get<std::string>());
    EXPECT_TRUE(adds_a_key || corrected || adds_advice) << change;
  }
}

constexpr std::string_view kOtherWords = "other words";

void reword(std::optional<Failure>& failure) {
  if (failure) failure->message = kOtherWords;
}

void reword(Entry& entry) {
  reword(entry.failure);
  for (Measurement& one : entry.measurements) {
    reword(one.failure);
    if (!one.title.empty()) one.title = kOtherWords;
  }
  for (std::string& note : entry.ran.warnings) note = kOtherWords;
  for (std::string& note : entry.ran.assumptions) note = kOtherWords;
  if (entry.is<BlockersEntry>()) entry.name = kOtherWords;
}

// The recording is written again in today's format, which also shows that migrating loses nothing.
TEST_P(StoredRecording, GivesTheSameResultsInOtherWords) {
  const StoredCase& stored = GetParam();
  const Scratch scratch;
  {
    RecordingWriter writer(scratch.path("reworded"), IfExists::Refuse);
    for (Recording& part : read_recording(stored.path()).parts) {
      writer.begin(part.source);
      for (Entry& entry : part.entries) {
        reword(entry);
        writer.append(entry);
      }
    }
  }
  const CliResult result = stored.analyze(scratch.path("reworded"));
  EXPECT_EQ(result.status, stored.status) << result.err;
  for (const nlohmann::json& change :
       nlohmann::json::diff(stored.analyze(stored.path()).json(), result.json())) {
    EXPECT_EQ(change.value("value", nlohmann::json()), kOtherWords) << change;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, StoredRecording, testing::ValuesIn(stored_cases()));

TEST(StoredRecordings, HoldEveryKindOfEntry) {
  std::set<std::string_view> kinds;
  for (const StoredCase& stored : stored_cases()) {
    for (const Recording& part : read_recording(stored.path()).parts) {
      for (const Entry& entry : part.entries) kinds.insert(name_of(entry.kind));
    }
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<EntryKind>);
}

}  // namespace
}  // namespace m1pmu

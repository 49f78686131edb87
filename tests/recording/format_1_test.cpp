#include <gmock/gmock.h>

#include "recording/file.h"
#include "recording/line.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;

std::filesystem::path stored_path(const std::string& name) {
  return source_folder() / "tests/recording/version-1" / (name + ".jsonl");
}

Entry first_stored_entry(const std::string& name) {
  return read_recording(stored_path(name)).parts.at(0).entries.at(0);
}

TEST(Format1, EachPointOfAScanGetsTheBaselineThatStoodBeforeIt) {
  const Entry scan =
      parse_recording(R"({"m1pmu_recording":1,"backend":"sim","chip":"m1","core":"firestorm"})"
                      "\n"
                      R"({"kind":"scan","name":"s","measurements":[{"counts":{"cycles":"31"}},)"
                      R"({"at":1},{"at":2},{"counts":{"cycles":"40"}},{"at":4},{"at":3}]})",
                      "r")
          .parts.at(0)
          .entries.at(0);
  Samples baselines;
  for (const Measurement& point : scan.measurements) {
    baselines.push_back(scan.harness.of(point).cycles.at(0));
  }
  EXPECT_THAT(baselines, ElementsAre(31, 31, 40, 40));
}

TEST(Format1, ATimelinesRolesBecomeItsBaseline) {
  const Entry timeline = first_stored_entry("timeline");
  EXPECT_THAT(timeline.harness.window.cycles, ElementsAre(32, 32, 32));
  EXPECT_THAT(timeline.harness.opening.cycles, ElementsAre(28, 28, 28));
  EXPECT_THAT(timeline.harness.run_instructions, ElementsAre(36, 36, 36));
  EXPECT_EQ(timeline.measurements.at(0).at, 40);
}

TEST(Format1, AnImportedPageHasItsLoopsShapeAndAnEstimatedBaseline) {
  const Entry page = first_stored_entry("import");
  EXPECT_TRUE(page.harness.estimated);
  EXPECT_EQ(page.measurements.at(0).unroll, 1000U);
  EXPECT_EQ(page.measurements.at(1).unroll, 100U);
  EXPECT_FALSE(first_stored_entry("measure").harness.estimated);
}

TEST(Format1, AppendingUpgradesTheFileAndLosesNothing) {
  const Scratch folder;
  const auto path = folder.path("scan.jsonl");
  std::filesystem::copy_file(stored_path("scan"), path);
  const Recording before = read_recording(path).parts.at(0);
  {
    RecordingWriter writer(path, IfExists::Append);
    writer.begin(before.source);
    writer.append({.name = "new"});
  }
  EXPECT_EQ(read_bytes(path, 1 << 20), encode_line(before.source) +
                                           encode_line(before.entries.at(0)) +
                                           encode_line(Entry{.name = "new"}));
}

}  // namespace
}  // namespace m1pmu

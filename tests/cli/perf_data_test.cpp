// `import` of an M1's perf.data, which is made up here and read by the real perf.
#include <gmock/gmock.h>

#include "cli/made_up_perf_data.h"
#include "support/cli.h"
#include "support/compilers.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

// The branch on line 12 mispredicts. Seven instructions on, `quiet` starts.
constexpr std::string_view kTwoCallsSource = R"(  .global _start
_start:
  bl guess
  bl quiet
  b _start
  .size _start, . - _start
  .type guess, %function
guess:
  .rept 12
  ror x0, x0, 7
  .endr
  tbz x0, 0, 1f
1:
  .rept 4
  add x1, x1, 1
  .endr
  ret
  .size guess, . - guess
  .type quiet, %function
quiet:
  .rept 16
  add x2, x2, 1
  .endr
  ret
  .size quiet, . - quiet
)";
constexpr std::uint64_t kTextAt = 0x1000;
constexpr std::uint64_t kGuessBranch = kTextAt + 4 * (3 + 12);
constexpr std::uint64_t kQuietEntry = kGuessBranch + 4 * 6;
const std::string kRecordedId(40, 'a');

class PerfData : public testing::Test {
 protected:
  std::string link(const std::string& name, const std::string& build_id) const {
    std::vector<std::string> command = test_compilers().front();
    command.insert(command.end(),
                   {"-g", "-nostdlib", "-static", "-Wl,-z,max-page-size=4096,-Ttext=0x401000",
                    "-Wl,-z,separate-code", "-Wl,--build-id=" + build_id, "-o", scratch.path(name),
                    scratch.write("two.s", kTwoCallsSource)});
    const ProcessResult run = run_process(command);
    EXPECT_TRUE(run.succeeded()) << run.err;
    return scratch.path(name);
  }

  // Half of the mispredicts arrive on the first instruction of the function that has none.
  static MadeUpPerfData mispredicts(const std::string& path, const std::string& build_id) {
    MadeUpPerfData data;
    data.add_event("apple_firestorm_pmu/rc5/u", MadeUpPerfData::kFirestorm, 0xc5);
    data.map(path, build_id);
    data.add_samples(0, kGuessBranch + 4 * 4, 300);
    data.add_samples(0, kGuessBranch + 4 * 5, 200);
    data.add_samples(0, kQuietEntry, 500);
    return data;
  }

  CliResult import(const MadeUpPerfData& data,
                   std::vector<std::string> options = {"--json"}) const {
    options.insert(options.begin(), {"import", scratch.write("perf.data", data.file())});
    return run_cli(options, {.environment = {"HOME=" + scratch.path()}});
  }

  Scratch scratch;
};

TEST_F(PerfData, ChargesMispredictsToTheBranchAndNotToTheFunctionThatTheyLandIn) {
  const std::string recorded = "/home/someone/gone/two";
  const CliResult run =
      import(mispredicts(recorded, kRecordedId),
             {"--json", "--binary", link("moved", "0x" + kRecordedId), "-o", scratch.path("p")});
  ASSERT_EQ(run.status, 0) << run.err;
  const nlohmann::json result = run.json()["results"][0];
  EXPECT_EQ(run.json()["source"]["core"], "firestorm");
  ASSERT_EQ(result["functions"].size(), 1U) << result["functions"];
  EXPECT_EQ(result["functions"][0]["name"], "guess");
  EXPECT_EQ(result["functions"][0]["share"], 1.0);
  const nlohmann::json hot = result["hot"][0];
  EXPECT_EQ(hot["event"], "BRANCH_COND_MISPRED_NONSPEC");
  EXPECT_EQ(hot["address"], "0x40103c");
  EXPECT_EQ(hot["text"], "tbz w0, #0, 0x401040");
  EXPECT_EQ(hot["file"], scratch.path("two.s"));
  EXPECT_EQ(hot["line"], 12);
  // The recording needs neither perf nor the program.
  std::filesystem::remove(scratch.path("moved"));
  EXPECT_EQ(run_cli({"analyze", scratch.path("p"), "--json"}).out, run.out);
}

TEST_F(PerfData, SaysHowMuchIsChargedToNoFunction) {
  MadeUpPerfData data = mispredicts(link("two", "none"), "");
  // No conditional branch runs in the 13 instructions before this one.
  data.add_samples(0, kQuietEntry + 4 * 15, 1000);
  EXPECT_THAT(import(data, {}).out, HasSubstr("50.0% is charged to no function"));
}

TEST_F(PerfData, RefusesABinaryWithAnotherBuildId) {
  const std::string rebuilt = link("two", "0x" + std::string(40, 'b'));
  const MadeUpPerfData data = mispredicts(rebuilt, kRecordedId);
  const CliResult given = import(data, {"--binary", rebuilt});
  EXPECT_EQ(given.status, 2);
  EXPECT_THAT(given.err, HasSubstr("its build id is bbbb"));

  const CliResult in_place = import(data);
  EXPECT_EQ(in_place.json()["results"][0]["functions"].dump().find("guess"), std::string::npos);
  EXPECT_THAT(in_place.out, HasSubstr("another build than the recorded one is now at " + rebuilt));
}

TEST_F(PerfData, TakesABinaryOnTrustOnlyWhereNoBuildIdWasRecorded) {
  const CliResult run =
      import(mispredicts("/gone/two", ""), {"--json", "--binary", link("renamed", "none")});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json()["results"][0]["functions"][0]["name"], "guess");
  EXPECT_THAT(run.json()["results"][0]["assumptions"].dump(), HasSubstr("No build id"));
}

TEST_F(PerfData, TakesNoNamesFromAFileOfAnotherArchitectureAtTheRecordedPath) {
  if (test_compilers().front().front() == "gcc") GTEST_SKIP() << "this machine is AArch64";
  MadeUpPerfData data;
  data.add_event("cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  data.map(built_tool(), "");
  data.add_samples(0, 0xf'0000, 10);
  EXPECT_EQ(import(data).json()["results"][0]["functions"][0]["name"], "0xf0000");
}

TEST_F(PerfData, KeepsTheTwoTypesOfCoreApart) {
  MadeUpPerfData data;
  data.add_event("apple_icestorm_pmu/cycles/u", MadeUpPerfData::kIcestorm, 0x02);
  data.add_event("apple_firestorm_pmu/cycles/u", MadeUpPerfData::kFirestorm, 0x02);
  data.map(link("two", "none"), "");
  data.add_samples(0, kQuietEntry + 40, 30);
  data.add_samples(1, kGuessBranch, 10);
  const CliResult busiest = import(data);
  EXPECT_EQ(busiest.json()["source"]["core"], "icestorm");
  EXPECT_EQ(busiest.json()["results"][0]["functions"].size(), 1U);
  EXPECT_THAT(busiest.err, HasSubstr("also has samples of firestorm"));
  const nlohmann::json asked = import(data, {"--json", "--core", "p"}).json();
  EXPECT_EQ(asked["results"][0]["functions"][0]["name"], "guess");
  EXPECT_EQ(asked["results"][0]["hot"][0]["event"], "cycles");
}

TEST_F(PerfData, ReportsLostSamplesAndThrottling) {
  MadeUpPerfData data = mispredicts("/gone/two", "");
  data.lose(70);
  data.lose(7);
  for (int i = 0; i < 3; ++i) data.throttle();
  const nlohmann::json result = import(data).json()["results"][0];
  EXPECT_EQ(result["lost_samples"], 77);
  EXPECT_EQ(result["throttles"], 3);
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("does not have /gone/two"));
}

TEST_F(PerfData, SaysWhatToDoWithAFileOfANewerPerfOrOneThatIsCutShort) {
  MadeUpPerfData data = mispredicts("/gone/two", "");
  const std::string whole = data.file();
  const CliResult cut =
      run_cli({"import", scratch.write("cut", whole.substr(0, whole.size() / 2))});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("cut short"));

  data.attribute_bytes = 1024;
  const CliResult newer = import(data);
  EXPECT_EQ(newer.status, 2);
  EXPECT_THAT(newer.err, HasSubstr("a newer perf wrote it"));
  EXPECT_THAT(newer.err, HasSubstr("M1PMU_PERF"));
}

}  // namespace
}  // namespace m1pmu

#include <gmock/gmock.h>

#include "host/topology.h"
#include "support/cli.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(DoctorCommand, ItsJsonKeysAreFixed) {
  const nlohmann::json report = run_cli({"doctor", "--json"}).json();
  EXPECT_THAT(keys_of(report), ElementsAre("checks", "cores", "machine", "ok", "version"));
  EXPECT_THAT(keys_of(report["machine"]),
              ElementsAre("chip", "cpus", "distribution", "kernel", "model", "page_size"));
  EXPECT_THAT(keys_of(report["machine"]["cpus"][0]),
              ElementsAre("cluster", "core", "cpu", "midr", "online"));
  std::vector<std::string> names;
  for (const nlohmann::json& check : report["checks"]) {
    EXPECT_THAT(keys_of(check), ElementsAre("name", "remedy", "seen", "status"));
    names.push_back(check["name"]);
  }
  EXPECT_THAT(names, ElementsAre("chip", "platform", "headers", "module", "permission", "assembler",
                                 "perf", "profiler"));
}

TEST(DoctorCommand, NamesAnAssemblerThatIsMissingOrWrong) {
  for (const std::string assembler : {"/no/such/as", "/bin/true", "/bin/false"}) {
    const nlohmann::json report =
        run_cli({"doctor", "--json"}, {.environment = {"M1PMU_AS=" + assembler}}).json();
    const nlohmann::json check = find_by(report["checks"], "name", "assembler");
    EXPECT_EQ(check["status"], "failed") << assembler;
    EXPECT_THAT(check["remedy"].get<std::string>(), HasSubstr("binutils"));
  }
}

TEST(DoctorCommand, ACpuThatIsNotThereIsAWrongCommandLine) {
  const CliResult result = run_cli({"doctor", "--cpu", "5000"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("The usable CPUs are"));
}

TEST(DoctorCommand, OffAppleSiliconItSaysSoAndWhatStillWorks) {
  if (is_apple_silicon()) GTEST_SKIP() << "this is Apple silicon";
  const CliResult result = run_cli({"doctor"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.out, testing::AllOf(HasSubstr("not Apple silicon"), HasSubstr("simulator")));
}

TEST(NativeBackend, OffAppleSiliconItExitsWithTheRemedyAndNeverSimulates) {
  if (is_apple_silicon()) GTEST_SKIP() << "this is Apple silicon";
  const CliResult result = run_cli({"measure", "--backend", "native", "--asm", "nop"});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("no Apple CPU"), HasSubstr("--backend sim")));
}

}  // namespace
}  // namespace m1pmu

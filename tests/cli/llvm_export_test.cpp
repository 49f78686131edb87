#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

TEST(LlvmExport, FollowsAModelFileAndKeepsItsTextInComments) {
  const Scratch scratch;
  const std::string model =
      scratch.write("mine.model",
                    "core name=My\"*/core.2 chip=m1 type=performance base=firestorm\n"
                    "[simulated: \"}; */ def Credit; \\]\n"
                    "mapper width=7\n"
                    "pipes multiply=i1-3\n"
                    "multiply latency=5\n");
  const CliResult run = run_cli({"export", "--format", "llvm", model});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("-mcpu=m1pmu-my-core-2"));
  EXPECT_THAT(run.out, HasSubstr("\n// SIMULATED"));
  EXPECT_THAT(run.out, HasSubstr("taken over from firestorm"));
  EXPECT_THAT(run.out, testing::ContainsRegex("opcode names of LLVM [0-9]+\\.[0-9]"));
  EXPECT_THAT(run.out, HasSubstr("\n//   \"}; */ def Credit; \\\n"));
  EXPECT_THAT(run.out, HasSubstr("let IssueWidth = 7;"));
  EXPECT_THAT(run.out, HasSubstr("def : InstRW<[M1pmuMyCore2Write_5c_1u_I1to3], (instrs\n"
                                 "    SMULHrr, UMULHrr)>;"));
  EXPECT_THAT(run.out, HasSubstr("def : ProcessorModel<\"m1pmu-my-core-2\", M1pmuMyCore2Model"));
  EXPECT_THAT(run.out, HasSubstr("FeatureFuseAES"));
}

TEST(LlvmExport, SaysWhatToInstallWithoutLlvmMc) {
  for (const std::string program : {"no-such-llvm-mc", "true"}) {
    const CliResult run = run_cli({"export", "--format", "llvm", "--chip", "m4"},
                                  {.environment = {"M1PMU_LLVM_MC=" + program}});
    EXPECT_NE(run.status, 0);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(program));
    EXPECT_THAT(run.err, HasSubstr("install LLVM"));
  }
}

}  // namespace
}  // namespace m1pmu

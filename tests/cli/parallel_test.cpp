#include <gmock/gmock.h>

#include "host/affinity.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

TEST(SimulatorOnAllCores, GivesTheRecordingThatOneCoreGives) {
  if (allowed_cpus().size() < 2) GTEST_SKIP() << "this machine has one core";
  const Scratch scratch;
  const auto sweep_into = [&](const std::string& file) {
    const CliResult result =
        run_cli({"sweep", "--backend", "sim", "--noise", "1", "-e", "0x8c-0xcf", "l1d-load-miss",
                 "int-load", "branch-cond-mispredict", "int-store", "-o", scratch.path(file)});
    EXPECT_EQ(result.status, 0) << result.err;
    return scratch.read(file);
  };
  const std::string on_all = sweep_into("all.jsonl");
  const ScopedAffinity one_core({allowed_cpus().front()});
  EXPECT_THAT(on_all, testing::HasSubstr("int-store/fake"));
  EXPECT_EQ(sweep_into("one.jsonl"), on_all);
}

}  // namespace
}  // namespace m1pmu

#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

TEST(Resume, RunsAPairAgainOnlyIfAFileThatItIncludesHasChanged) {
  const Scratch scratch;
  const std::string pair = scratch.write(
      "pair.s",
      "//@ setup\n.include \"setup.inc\"\n//@ real\n.include \"body.inc\"\n//@ fake\nnop\n");
  scratch.write("setup.inc", "mov x1, #1\n");
  scratch.write("body.inc", "ldr x0, [x28]\n");
  const auto loads_after = [&](const char* option) {
    const CliResult result = run_cli(
        {"sweep", "--backend", "sim", pair, "-e", "0x95", "--json", option, scratch.path("r")});
    return result.json().at("results").at(0).at("events").at(0).at("real").get<double>();
  };
  EXPECT_EQ(loads_after("-o"), 1);
  const std::string first = scratch.read("r");
  EXPECT_EQ(loads_after("--resume"), 1);
  EXPECT_EQ(scratch.read("r"), first);

  scratch.write("setup.inc", "mov x1, #2\n");
  EXPECT_EQ(loads_after("--resume"), 1);
  EXPECT_GT(scratch.read("r").size(), first.size());

  scratch.write("body.inc", "ldr x0, [x28]\nldr x0, [x28]\n");
  EXPECT_EQ(loads_after("--resume"), 2);
}

}  // namespace
}  // namespace m1pmu

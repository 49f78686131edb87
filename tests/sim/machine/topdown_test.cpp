// Code that one thing limits shows that thing in Apple's four shares.

#include <gtest/gtest.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

class SimulatedShares : public testing::TestWithParam<std::string> {
 protected:
  static nlohmann::json shares_of(const std::string& code) {
    const Scratch scratch;
    scratch.write("code.s", code);
    const CliResult result =
        run_cli({"measure", scratch.path("code.s"), "--backend", "sim", "--chip", GetParam(), "-e",
                 "topdown", "--samples", "3", "--json", "-q"});
    EXPECT_EQ(result.status, 0) << result.err;
    nlohmann::json shares = result.json().at("results").at(0).at("topdown");
    double sum = 0;
    for (const char* name : {"useful", "delivery", "processing", "discarded"})
      sum += shares.at(name).get<double>();
    EXPECT_NEAR(sum, 1, 0.03) << shares;
    return shares;
  }
};

INSTANTIATE_TEST_SUITE_P(Chips, SimulatedShares, testing::Values("m1", "m4"),
                         [](const auto& test) { return test.param; });

TEST_P(SimulatedShares, ADependentChainIsProcessing) {
  EXPECT_GT(shares_of("mul x0, x0, x1").at("processing"), 0.9);
}

TEST_P(SimulatedShares, IndependentAddsAreUseful) {
  EXPECT_GT(shares_of("add x0, x1, x2").at("useful"), 0.55);
}

TEST_P(SimulatedShares, CodePastL1iIsDelivery) {
  EXPECT_GT(shares_of("//@ unroll 80000\n//@ iterations 2\nadd x0, x1, x2").at("delivery"), 0.6);
}

// A loop that branches on random bytes reads 0.31 discarded and 0.62 delivery on a real Firestorm
// (br_randomize in m1_pmu_test), since each flush also empties the front end.
TEST_P(SimulatedShares, ACoinFlipIsDiscardedWorkAndTheDeliveryAfterIt) {
  const nlohmann::json shares = shares_of(
      "//@ memory 1MiB random\n//@ unroll 1\n//@ iterations 20000\n"
      "//@ setup\nand x1, x27, #0x7ffff\nadd x1, x28, x1\n"
      "//@ real\nldrb w0, [x1], #1\ntbz w0, #0, 1f\nnop\n1:");
  EXPECT_NEAR(shares.at("discarded"), 0.31, 0.1);
  EXPECT_NEAR(shares.at("delivery"), 0.62, 0.1);
}

}  // namespace
}  // namespace m1pmu

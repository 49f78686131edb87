// The simulated M1 has the look-alikes of a real one, and they differ where the real ones do.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/machine/sim.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using RatesById = std::map<int, double>;

// The rates of every id that the chip has wired, for each snippet.
std::vector<RatesById> rates_of_all_ids(std::vector<std::string> arguments) {
  std::string ids;
  const Wiring wiring = simulated_wiring({.chip = "m1"});
  for (const Wire& wire : wiring.wires()) {
    ids += fmt::format("{}{}", ids.empty() ? "" : ",", to_string(wire.id));
  }
  arguments.insert(arguments.begin(),
                   {"measure", "--backend", "sim", "--json", "-q", "--samples", "1", "-e", ids});
  const CliResult result = run_cli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  const nlohmann::json output = result.json();
  std::vector<RatesById> all;
  for (const nlohmann::json& snippet : output.at("results")) {
    RatesById& rates = all.emplace_back();
    for (const nlohmann::json& event : snippet.at("events")) {
      rates[std::stoi(event.at("id").get<std::string>(), nullptr, 16)] = event.at("value");
    }
  }
  return all;
}

RatesById rates_of_code(const std::string& code, const std::string& directives = "") {
  const Scratch scratch;
  scratch.write("code.s",
                fmt::format("//@ unroll 100\n//@ iterations 20\n{}\n{}\n", directives, code));
  return rates_of_all_ids({scratch.path("code.s")}).at(0);
}

TEST(Untidy, AShiftedOperandIssuesTwiceButMapsOnce) {
  const RatesById rates = rates_of_code("add x0, x1, x2, lsl #17");
  for (const int twice : {0x52, 0x53, 0xe9}) EXPECT_NEAR(rates.at(twice), 2, 0.05) << twice;
  for (const int once : {0x4c, 0x56, 0x78, 0x7c, 0xef})
    EXPECT_NEAR(rates.at(once), 1, 0.05) << once;
}

TEST(Untidy, AVectorMoveMapsWithoutIssuingAndZeroingDoesNeither) {
  const RatesById rates = rates_of_code("mov v0.16b, v1.16b; movi v2.16b, #0");
  EXPECT_NEAR(rates.at(0xee), 2, 0.05);
  EXPECT_NEAR(rates.at(0x7e), 1, 0.05);
  EXPECT_NEAR(rates.at(0x54), 0, 0.05);
}

TEST(Untidy, AStoreExclusiveThatFailsMapsManyUopsAndRetiresOne) {
  const RatesById rates = rates_of_code("stxr w0, x1, [x28]; add x2, x2, #2");
  EXPECT_GT(rates.at(0x7d), 40);
  EXPECT_GT(rates.at(0xa0), 15);
  for (const int once : {0xed, 0xb4, 0x64, 0x84}) EXPECT_NEAR(rates.at(once), 1, 0.05) << once;
  for (const int never : {0x63, 0x85, 0xde}) EXPECT_NEAR(rates.at(never), 0, 0.05) << never;
}

TEST(Untidy, AnIsbStallsRewindsAndThenWaitsForFetch) {
  const RatesById rates = rates_of_code("isb");
  EXPECT_NEAR(rates.at(0x76), 9, 1);
  EXPECT_NEAR(rates.at(0x75), 3, 0.1);
  EXPECT_NEAR(rates.at(0xd6), 18, 1);
  EXPECT_NEAR(rates.at(0xde), 0, 0.05);
}

TEST(Untidy, BarriersStallTheMapperWithoutFillingAScheduler) {
  const RatesById rates = rates_of_code("dsb ish");
  EXPECT_GT(rates.at(0x76), 0.95 * rates.at(0x02));
  EXPECT_NEAR(rates.at(0x70), 0, 0.05);
  EXPECT_NEAR(rates.at(0x02) - rates.at(0x6d), 2, 0.1);
}

TEST(Untidy, ATlbMissIsTriedAgainButFillsAndRetiresOnce) {
  const RatesById rates =
      rates_of_code("ldr x26, [x28, x26]", "//@ memory 640*(PAGE+64) chain PAGE+64");
  EXPECT_NEAR(rates.at(0x05), rates.at(0xc1), 0.02);
  EXPECT_GT(rates.at(0xa1), 1.2 * rates.at(0xc1));
  EXPECT_NEAR(rates.at(0xa0), 1 + rates.at(0xa1), 0.05);
  EXPECT_NEAR(rates.at(0xaf), 1, 0.05);
}

}  // namespace
}  // namespace m1pmu

// Compilers' inner loops, cut out and pasted with no set-up. M1PMU_ALL_LOOPS=1 takes every loop at
// both levels of optimisation, and a usual run takes a share of those at -O3.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <set>

#include "cli/compiled_loops.h"
#include "support/cli.h"

namespace m1pmu {
namespace {

TurnCounts measured_counts(const nlohmann::json& result) {
  if (result.at("status") != "ok") return {-1, -1};
  const auto value = [&](int event) {
    return result.at("events").at(event).at("value").get<double>();
  };
  const auto whole = [](double count) {
    return std::abs(count - std::round(count)) < 0.02 ? static_cast<int>(std::lround(count)) : -1;
  };
  return {whole(value(0)), whole(value(1) + value(2))};
}

// Returns how many are right, and of how many.
std::pair<std::size_t, std::size_t> measure_pasted_loops(bool with_lines_before) {
  const bool all = std::getenv("M1PMU_ALL_LOOPS") != nullptr;
  constexpr std::size_t kUsualShare = 12;
  const Scratch scratch;
  std::map<std::string, std::set<TurnCounts>> wanted;
  std::size_t number = 0;
  for (const CutLoop& loop : all ? compiled_loops({"-O2", "-O3"}) : compiled_loops({"-O3"})) {
    if (++number % kUsualShare != 0 && !all) continue;
    const std::string text = (with_lines_before ? loop.before : "") + loop.text();
    const std::string name = fmt::format("loop{}", number);
    scratch.write("loops/" + name + ".s", all ? text : text + "//@ iterations 5\n");
    wanted[name] = possible_counts(loop.lines);
  }
  EXPECT_GE(wanted.size(), 12);

  const CliResult run =
      run_cli({"measure", scratch.path("loops"), "--backend", "sim", "--samples", "1", "-q",
               "--json", "-e", "instructions,inst_int_ld,inst_simd_ld"},
              {.timeout = Seconds(1200)});
  const nlohmann::json results = run.json().at("results");
  std::size_t right = 0;
  std::string wrong;
  for (const nlohmann::json& result : results) {
    const std::string name = result.at("name");
    if (wanted.at(name).contains(measured_counts(result))) {
      ++right;
    } else {
      wrong += fmt::format("{}{}\n", scratch.read("loops/" + name + ".s"), result.dump());
    }
  }
  std::cout << wrong << right << " of " << wanted.size() << " loops are right\n";
  return {right, wanted.size()};
}

TEST(PastedKernels, AllButThoseWithAJumpTableGiveTheirInstructionsAndLoads) {
  const auto [right, all] = measure_pasted_loops(false);
  EXPECT_GE(right, all * 234 / 240);
}

TEST(PastedKernels, NearlyAsManyDoWithTheLinesThatComeBeforeThem) {
  const auto [right, all] = measure_pasted_loops(true);
  EXPECT_GE(right, all * 232 / 240);
}

}  // namespace
}  // namespace m1pmu

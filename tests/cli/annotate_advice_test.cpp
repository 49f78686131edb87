// Takes the advice of --annotate for compilers' inner loops: each limit is eased in a model file,
// which shares no code with the lifts that chose it. M1PMU_ALL_LOOPS=1 takes every loop.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <map>

#include "cli/compiled_loops.h"
#include "model/file.h"
#include "support/cli.h"

namespace m1pmu {
namespace {

std::string halved_latencies() {
  std::string lines = "loads pointer_lead=0\n";
  for (const Figure& figure : built_in_core("firestorm").figures) {
    const bool is_an_instructions = figure.subject != "l2" && figure.subject != "memory";
    if (is_an_instructions && (figure.key == "latency" || figure.key == "accumulator_lead"))
      lines += fmt::format("{} {}={}\n", figure.subject, figure.key, std::stoi(figure.value) / 2);
  }
  return lines;
}

// Twice as much of each thing, or else none of each cost.
std::map<std::string, std::string> eased_limits() {
  return {{"integer",
           "pipes alu=i1-12 flags=i4-6,10-12 branch=i5-6,11-12 multiply=i2-3,8-9 complex=i3,9 "
           "divide=i2,8 from_simd=i1,4,7,10"},
          {"load", "pipes load=m1-2,4-7"},
          {"store", "pipes store=m3-6"},
          {"simd", "pipes simd=v1-8 simd_to_integer=v3-4,7-8 simd_complex=v4,8"},
          {"chain", halved_latencies()},
          {"width", "mapper width=16 constants=4"},
          {"front-end", "fetch taken_branches=2 line_cycles=0"},
          {"mispredicts", "branches mispredict_penalty=0"},
          {"memory", "l2 latency=4\nmemory latency=4\ndtlb miss_penalty=0\nl2_tlb miss_penalty=0"}};
}

std::string limit_named(const nlohmann::json& one) {
  return one.at(one.at("limit") == "pipes" ? "unit" : "limit");
}

using Limits = std::set<std::string>;

class AnnotateAdvice : public testing::Test {
 protected:
  nlohmann::json measure(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"measure", "--samples", "1", "-q", "--json", "-e",
                                         "cycles", "--backend", "sim"});
    return run_cli(arguments, {.folder = scratch_.path(), .timeout = Seconds(1200)})
        .json()
        .at("results");
  }

  // The part of its time that each of those results saves.
  std::map<std::string, double> gains(const Limits& limits,
                                      const std::vector<nlohmann::json>& results) const {
    std::string model = "core name=eased base=firestorm\n";
    for (const std::string& limit : limits) model += eased_limits().at(limit) + '\n';
    scratch_.write("eased.model", model);
    std::vector<std::string> arguments = {"--model", "eased.model"};
    for (const nlohmann::json& result : results) arguments.push_back(file_of(result));
    const nlohmann::json eased = measure(arguments);
    std::map<std::string, double> saved;
    for (std::size_t index = 0; index < results.size(); ++index) {
      saved[file_of(results[index])] = 1 - eased.at(index).at("cycles").get<double>() /
                                               results[index].at("cycles").get<double>();
    }
    return saved;
  }

  static std::string file_of(const nlohmann::json& result) {
    return fmt::format("loops/{}.s", result.at("name").get<std::string>());
  }

  Scratch scratch_;
};

// A tie must gain when all of it is eased, and more than any limit that it leaves out.
TEST_F(AnnotateAdvice, EasingTheNamedLimitGainsAndEasingAnotherGainsLess) {
  const bool all = std::getenv("M1PMU_ALL_LOOPS") != nullptr;
  constexpr std::size_t kUsualShare = 18;
  std::size_t number = 0;
  for (const CutLoop& loop : all ? compiled_loops({"-O2", "-O3"}) : compiled_loops({"-O3"})) {
    if (++number % kUsualShare == 0 || all)
      scratch_.write(fmt::format("loops/{}.s", number), loop.text());
  }
  std::vector<nlohmann::json> ran;
  std::map<Limits, std::vector<nlohmann::json>> by_advice;
  for (const nlohmann::json& result : measure({"loops", "--annotate"})) {
    if (result.at("status") != "ok") continue;
    const nlohmann::json& annotation = result.at("annotation");
    ASSERT_FALSE(annotation.at("limit").is_null()) << scratch_.read(file_of(result));
    Limits named = {limit_named(annotation)};
    for (const nlohmann::json& other : annotation.at("tie")) named.insert(limit_named(other));
    by_advice[named].push_back(ran.emplace_back(result));
  }
  std::map<std::string, std::map<std::string, double>> alone;
  for (const auto& [limit, figures] : eased_limits()) alone[limit] = gains({limit}, ran);

  std::size_t right = 0;
  std::size_t ties = 0;
  for (const auto& [named, results] : by_advice) {
    const auto together = named.size() > 1 ? gains(named, results) : alone.at(*named.begin());
    ties += named.size() > 1 ? results.size() : 0;
    for (const nlohmann::json& result : results) {
      const std::string file = file_of(result);
      double best_other = 0;
      for (const auto& [limit, saved] : alone)
        best_other = std::max(best_other, named.contains(limit) ? 0 : saved.at(file));
      if (together.at(file) >= 0.05 && best_other < together.at(file)) {
        ++right;
        continue;
      }
      std::cout << fmt::format("{}easing {} saves {:.3f}, and another limit {:.3f}\n\n",
                               scratch_.read(file), fmt::join(named, " and "), together.at(file),
                               best_other);
    }
  }
  std::cout << fmt::format("The advice holds for {} of {} loops; {} are ties\n", right, ran.size(),
                           ties);
  EXPECT_GE(ran.size(), all ? 234 : 8);
  EXPECT_GE(right, all ? 233 : ran.size());
  EXPECT_LE(ties, all ? 84 : ran.size() / 2);
}

}  // namespace
}  // namespace m1pmu

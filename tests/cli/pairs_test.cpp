// The built-in pairs, swept on the simulator.
#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::AnyOf;

nlohmann::json swept_builtins(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"sweep", "--backend", "sim", "--json", "-q"});
  const CliResult result = run_cli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.json()["results"];
}

std::string verdict_of_named(const nlohmann::json& result, const std::string& name) {
  const nlohmann::json event = find_by(result["events"], "name", name);
  return event.is_null() ? "silent" : event["verdict"].get<std::string>();
}

// The events that each built-in pair says it provokes.
std::map<std::string, std::vector<std::string>> promised_events() {
  std::map<std::string, std::vector<std::string>> promises;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(source_folder() / "snippets")) {
    if (!file.is_regular_file()) continue;
    const std::string text = read_text(file.path(), kMiB);
    std::smatch directive;
    if (!std::regex_search(text, directive, std::regex("//@ events (.*)"))) continue;
    const std::string list = directive[1];
    for (const std::string_view name : split(list, ',')) {
      promises[file.path().stem()].emplace_back(name);
    }
  }
  return promises;
}

void expect_apples_counters(const nlohmann::json& event, const nlohmann::json& table) {
  const std::string name = event["name"];
  // The simulator copies the two events that were seen to count beyond Apple's mask.
  const bool wider = name == "INST_INT_ST" || name == "INST_LDST";
  EXPECT_EQ(event["counters"],
            wider ? nlohmann::json({5, 6, 7}) : find_by(table, "name", name)["counters"])
      << name;
}

TEST(Pairs, TheLibraryKeepsItsPromisesAndReachesMostNamedM1Events) {
  const nlohmann::json table = run_cli({"events", "--chip", "m1", "--json"}).json()["events"];
  auto promises = promised_events();
  std::set<std::string> reached;
  std::set<std::string> active;
  for (const nlohmann::json& result : swept_builtins({})) {
    for (const std::string& name : promises[result["name"]]) {
      const std::string verdict = verdict_of_named(result, name);
      // As on a real M1, an access misses the TLB once or twice before the entry is there.
      const bool retries = name == "L1D_TLB_MISS" && verdict == "only";
      EXPECT_TRUE(verdict == "hit" || verdict == "more" || retries)
          << result["name"] << ' ' << name << ' ' << verdict;
    }
    for (const nlohmann::json& event : result["events"]) {
      if (event["real"] >= 0.25) active.insert(event["id"].get<std::string>());
      const std::string verdict = event["verdict"];
      if (event["name"].is_null() || (verdict != "hit" && verdict != "only" && verdict != "more")) {
        continue;
      }
      reached.insert(event["name"].get<std::string>());
      expect_apples_counters(event, table);
    }
  }
  EXPECT_GE(reached.size(), 55U);  // docs/evidence.md
  EXPECT_GE(active.size(), 130U);  // the readings of a real Firestorm have 157
  EXPECT_FALSE(reached.contains("CORE_ACTIVE_CYCLE"));
}

struct SimulatedCore {
  std::string chip;
  std::string core;
};

void PrintTo(const SimulatedCore& core, std::ostream* out) { *out << core.chip << core.core; }

class FirstPairs : public testing::TestWithParam<SimulatedCore> {};

TEST_P(FirstPairs, FindTheSameNamedEvents) {
  const std::map<std::string, std::vector<std::string>> wanted = {
      {"branch-cond-mispredict", {"BRANCH_COND_MISPRED_NONSPEC", "BRANCH_MISPRED_NONSPEC"}},
      {"branch-indirect-mispredict",
       {"BRANCH_INDIR_MISPRED_NONSPEC", "BRANCH_CALL_INDIR_MISPRED_NONSPEC",
        "BRANCH_MISPRED_NONSPEC"}},
      {"l1d-load-miss", {"L1D_CACHE_MISS_LD_NONSPEC"}},
      {"l1d-store-miss", {"L1D_CACHE_MISS_ST_NONSPEC"}},
      {"dtlb-miss", {"L1D_TLB_MISS_NONSPEC"}},
  };
  std::vector<std::string> arguments = {"--chip", GetParam().chip, "--core", GetParam().core};
  for (const auto& pair : wanted) arguments.push_back(pair.first);
  const nlohmann::json results = swept_builtins(arguments);
  for (const auto& [pair, events] : wanted) {
    for (const std::string& event : events) {
      EXPECT_THAT(verdict_of_named(find_by(results, "name", pair), event), AnyOf("hit", "only"))
          << pair << ' ' << event;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Pairs, FirstPairs,
                         testing::Values(SimulatedCore{"m1", "e"}, SimulatedCore{"m2", "p"},
                                         SimulatedCore{"m3", "e"}, SimulatedCore{"m4", "p"}));

TEST(Pairs, AMissThatNeverRetiresMovesOnlyTheSpeculativeEvent) {
  const nlohmann::json results = swept_builtins({"speculative-load-miss", "--events", "0xa3,0xbf"});
  EXPECT_EQ(verdict_of_named(results[0], "L1D_CACHE_MISS_LD"), "hit");
  EXPECT_EQ(verdict_of_named(results[0], "L1D_CACHE_MISS_LD_NONSPEC"), "silent");
}

}  // namespace
}  // namespace m1pmu

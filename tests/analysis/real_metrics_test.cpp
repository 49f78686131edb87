// The checks behind MetricDefinition::checked.
#include <gmock/gmock.h>

#include "analysis/metrics/metrics.h"
#include "analysis/rates/rate.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/spreadsheet.h"
#include "recording/file.h"
#include "support/cli.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/published_table.h"

namespace m1pmu {
namespace {

nlohmann::json topdown_of_import(const std::vector<std::string>& import,
                                 const std::string& core = "p") {
  const Scratch scratch;
  std::vector<std::string> arguments = {"import", "-o", scratch.path("out")};
  arguments.insert(arguments.end(), import.begin(), import.end());
  EXPECT_EQ(run_cli(arguments).status, 0);
  return run_cli({"analyze", scratch.path("out"), "--topdown", "--core", core, "--json"})
      .json()["results"];
}

TEST(RealMetrics, TheSharesOfAllCapturesAreXcodesWithinFourHundredthsOfAPoint) {
  SKIP_WITHOUT_CORPUS();
  const std::string path = *corpus_folder() / "more/topdown.tsv";
  const std::map<std::string, nlohmann::json> results = {{"P", topdown_of_import({path}, "p")},
                                                         {"E", topdown_of_import({path}, "e")}};
  const std::map<std::string, std::string> limits = {
      {"branch", "discarded"},    {"e-branch", "discarded"}, {"p-branch-nop16", "discarded"},
      {"alu", "useful"},          {"e-alu", "useful"},       {"memory", "processing"},
      {"e-memory", "processing"}, {"p-large", "delivery"},   {"e-large", "delivery"}};
  const std::string text = read_text(path, kMiB);
  Spreadsheet sheet(text, path);
  ASSERT_TRUE(sheet.find_titles("capture"));
  int captures = 0;
  double worst = 0;
  for (; sheet.next_row(); ++captures) {
    const std::string name(sheet.cell("capture"));
    const nlohmann::json result =
        find_by(results.at(std::string(sheet.cell("core"))), "name", name);
    for (const std::string share : {"useful", "delivery", "processing", "discarded"}) {
      const double xcodes = parse_real(sheet.cell("xcode_" + share)).value();
      worst = std::max(worst, std::abs(result.at("topdown").at(share).get<double>() - xcodes));
    }
    const std::map<std::string, std::string> full = {
        {"alu", "integer"}, {"e-alu", "integer"}, {"e-simd", "simd"}};
    EXPECT_EQ(result["bottleneck"]["unit"],
              full.contains(name) ? nlohmann::json(full.at(name)) : nlohmann::json())
        << name;
    if (limits.contains(name)) {
      EXPECT_EQ(result["bottleneck"]["share"], limits.at(name)) << name;
    }
  }
  EXPECT_EQ(captures, 16);
  EXPECT_NEAR(100 * worst, 0.039, 0.001);
}

// The unit that a published row is sure to take all the pipes of: "2*u1-6" or "u8-10, u11-14?".
std::optional<ExecutionUnit> whole_unit_of(const PublishedRow& row) {
  const std::map<std::string_view, ExecutionUnit> units = {{"u1-6", ExecutionUnit::Integer},
                                                           {"u7/8", ExecutionUnit::Store},
                                                           {"u8-10", ExecutionUnit::Load},
                                                           {"u11-14", ExecutionUnit::Simd}};
  for (const std::string_view use : split(row.at("units"), ',')) {
    const auto unit = units.find(use.substr(std::min(use.find('u'), use.size())));
    if (unit != units.end()) return unit->second;
  }
  return std::nullopt;
}

TEST(RealMetrics, ThroughputTestsThatFillAUnitNameItAndLatencyTestsNameNone) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<Recording> cores = read_recording(applecpu_recording()).parts;
  const Recording& firestorm = cores.at(cores.at(0).source.core == "firestorm" ? 0 : 1);
  const auto published = published_table("firestorm");
  const EventTable table(find_chip("m1"));
  const MetricEvaluator evaluator(table, firestorm.source, {"topdown"});
  std::map<std::string, std::pair<int, int>> right_of_all;
  for (const Entry& entry : firestorm.entries) {
    const PublishedRow& row = published.at(entry.name);
    for (const Measurement& test : entry.measurements) {
      if (test.is(TestRole::Uops)) continue;
      const auto tally = [&](const std::string& kind, std::optional<ExecutionUnit> expected) {
        const MetricReport report = evaluator.evaluate(test, entry.harness);
        right_of_all[kind].first += report.bottleneck.value().unit == expected ? 1 : 0;
        ++right_of_all[kind].second;
      };
      if (test.is(TestRole::Latency)) {
        tally("latency", std::nullopt);
      } else if (const std::optional<ExecutionUnit> unit = whole_unit_of(row)) {
        // A page can also have a test with too few accumulators to reach its throughput.
        const double cycles = rate_of(test.counts.cycles, {}, test.repetitions).value().value /
                              static_cast<double>(test.copies);
        const bool at_speed = cycles <= 1.1 * std::stod(row.at("throughput"));
        tally(at_speed ? "whole unit" : "too slow", at_speed ? unit : std::nullopt);
      } else if (row.at("units") != "-" && row.at("units").find('?') == std::string::npos) {
        tally("some pipes", std::nullopt);
      }
    }
  }
  EXPECT_EQ(right_of_all["whole unit"], std::pair(4104, 4104));
  EXPECT_EQ(right_of_all["too slow"], std::pair(50, 50));
  EXPECT_EQ(right_of_all["some pipes"], std::pair(546, 546));
  EXPECT_EQ(right_of_all["latency"], std::pair(7440, 7444));
}

TEST(RealMetrics, PlainReportsOfPerfOnAnM1GivePerfsOwnIpc) {
  SKIP_WITHOUT_CORPUS();
  int reports = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(*corpus_folder() / "more/perf-stat")) {
    const std::string text = read_text(file.path(), kMiB);
    const std::size_t remark = text.find('#', text.find("apple_firestorm_pmu/instructions"));
    const double perfs =
        parse_real(split_words(std::string_view(text).substr(remark)).at(1)).value();
    EXPECT_NEAR(topdown_of_import({file.path()}).at(0).at("ipc").get<double>(), perfs, 0.005)
        << file.path();
    ++reports;
  }
  EXPECT_EQ(reports, 10);
}

TEST(RealMetrics, RatiosAreWhatTheCodeThatWasMeasuredMustGive) {
  SKIP_WITHOUT_CORPUS();
  struct Known {
    std::string name;
    std::string metric;
    double value;
  };
  const std::vector<Known> known = {
      // 64 multiplies on two pipes, in a loop of 67 instructions with one branch.
      {"mulx_64", "ipc", 67 / 32.0},
      {"mulx_64", "mix_branch", 1 / 67.0},
      {"mulx_64", "mix_integer", 66 / 67.0},
      // Of 19 instructions four branch, and two of those go to one of eight targets at random.
      {"br_tgt_randomize", "branch_mispredict_rate", 2 * 0.875 / 4},
      {"br_tgt_randomize", "branch_mpki", 1000 * 2 * 0.875 / 19},
      // One instruction in ten goes to a random place in 1 MiB, of which L1D holds an eighth.
      {"mem_load3_randomize_262144", "l1d_load_miss_rate", 0.875},
      {"mem_load3_randomize_262144", "l1d_load_mpki", 87.5},
      {"mem_load3_randomize_262144", "mix_load", 0.1},
      {"mem_store3_randomize_1024", "mix_store", 0.1},
      {"FADD_s_S", "mix_simd", 1}};
  const Scratch scratch;
  for (const Known& one : known) {
    const std::string part = one.metric == "mix_simd"
                                 ? "measurements/firestorm/" + one.name + ".html"
                                 : "data/test_" + one.name;
    const std::filesystem::path copy = scratch.path(part);
    std::filesystem::create_directories(copy.parent_path());
    if (!exists(copy)) std::filesystem::copy(*corpus_folder() / part, copy);
  }
  const nlohmann::json results = topdown_of_import({scratch.path()});
  for (const Known& one : known) {
    EXPECT_NEAR(find_by(results, "name", one.name).at("ratios").at(one.metric).get<double>(),
                one.value, 0.01 * one.value)
        << one.metric;
  }
}

TEST(RealMetrics, AColumnOfADenseCurveIsItsN) {
  SKIP_WITHOUT_CORPUS();
  const Scratch scratch;
  run_cli({"import", *corpus_folder() / "more/lsu.csv", "--column", "size=n", "--column",
           "min=cycles", "-o", scratch.path("out")});
  const nlohmann::json scan =
      run_cli({"analyze", scratch.path("out"), "--scan", "2", "--json"}).json()["results"][0];
  ASSERT_EQ(scan["knees"].size(), 1U);
  EXPECT_NEAR(scan["knees"][0]["at"].get<double>(), 107, 2);
}

}  // namespace
}  // namespace m1pmu

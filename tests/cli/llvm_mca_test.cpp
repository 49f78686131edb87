// Compares llvm-mca, with the exported models and without them, with applecpu's readings and with
// the simulator. docs/evidence.md has the method and the figures.
//
// M1PMU_LLVM_MCA names a folder, in which scripts/build-llvm-mca builds it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <span>

#include "base/text.h"
#include "cli/compiled_loops.h"
#include "import/readings/applecpu_page.h"
#include "model/file.h"
#include "support/cli.h"
#include "support/published_table.h"

namespace m1pmu {
namespace {

constexpr unsigned kMcaIterations = 200;

struct McaPrediction {
  double cycles = 0;  // of one turn
  // Those that it lists for the first instruction.
  double latency = 0;
  double throughput = 0;
};
// Nothing for code that llvm-mca cannot run.
using McaPredictions = std::vector<std::optional<McaPrediction>>;

class McaTally {
 public:
  void add(std::optional<double> predicted, double wanted, double scale, const std::string& name) {
    const bool agrees = predicted && std::abs(*predicted - wanted) <= 0.10 * scale;
    ++all_;
    agreed_ += agrees ? 1 : 0;
    unrun_ += predicted ? 0 : 1;
    if (agrees) return;
    misses_ += fmt::format("{}: {:.2f}, not {:.2f}\n", name, predicted.value_or(NAN), wanted);
  }

  double report(const std::string& what) const {
    std::cout << fmt::format("{}: {} of {} ({:.1f}%), and {} did not run\n", what, agreed_, all_,
                             100.0 * agreed_ / all_, unrun_);
    write_file(std::filesystem::path(std::getenv("M1PMU_LLVM_MCA")) / (what + ".txt"), misses_,
               IfExists::Replace);
    return 100.0 * agreed_ / all_;
  }

 private:
  unsigned all_ = 0;
  unsigned agreed_ = 0;
  unsigned unrun_ = 0;
  std::string misses_;
};

class LlvmMca : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("M1PMU_LLVM_MCA");
    if (folder == nullptr) GTEST_SKIP() << "M1PMU_LLVM_MCA is not set";
    folder_ = folder;
    std::vector<std::string> command = {source_folder() / "scripts/build-llvm-mca", folder_};
    bool is_current = exists(folder_ / "llvm-mca");
    const std::string built = is_current ? read_text(folder_ / "cores.td", 64 * kMiB) : "";
    for (const std::string& core : built_in_core_names()) {
      const std::string model = scratch_.write(core, model_text(built_in_core(core)));
      const CliResult run = run_cli({"export", "--format", "llvm", model});
      ASSERT_EQ(run.status, 0) << run.err;
      is_current = is_current && built.find(run.out) != std::string::npos;
      command.push_back(scratch_.write(core + ".td", run.out));
    }
    if (is_current) return;
    std::filesystem::remove(folder_ / "llvm-mca");
    const ProcessResult build = run_process(command, {.timeout = Seconds(1800)});
    ASSERT_TRUE(build.succeeded()) << build.err;
  }

  // One piece of code that it refuses fails the whole run, so such a run is tried again in halves.
  McaPredictions predict(const std::string& cpu, std::span<const std::string> codes) const {
    constexpr std::size_t kMostRegions = 64;
    if (codes.size() <= kMostRegions) {
      if (McaPredictions all = run_mca(cpu, codes); all.size() == codes.size()) return all;
      if (codes.size() == 1) return {std::nullopt};
    }
    McaPredictions all = predict(cpu, codes.first(codes.size() / 2));
    for (const auto& each : predict(cpu, codes.subspan(codes.size() / 2))) all.push_back(each);
    return all;
  }

  Scratch scratch_;

 private:
  McaPredictions run_mca(const std::string& cpu, std::span<const std::string> codes) const {
    std::string text;
    for (const std::string& code : codes) {
      text += fmt::format("# LLVM-MCA-BEGIN\n{}\n# LLVM-MCA-END\n", code);
    }
    const ProcessResult run =
        run_process({folder_ / "llvm-mca", "-mtriple=aarch64", "-mcpu=" + cpu, "-json",
                     "-resource-pressure=false", fmt::format("-iterations={}", kMcaIterations),
                     scratch_.write("code.s", text)},
                    {.timeout = Seconds(600)});
    if (!run.succeeded() || run.err.find("error:") != std::string::npos) return {};
    McaPredictions predictions;
    const nlohmann::json output = nlohmann::json::parse(run.out);
    for (const nlohmann::json& region : output.at("CodeRegions")) {
      const nlohmann::json& first = region.at("InstructionInfoView").at("InstructionList").at(0);
      predictions.emplace_back(
          McaPrediction{region.at("SummaryView").at("TotalCycles").get<double>() / kMcaIterations,
                        first.at("Latency"), first.at("RThroughput")});
    }
    return predictions;
  }

  std::filesystem::path folder_;
};

double published_cycles(const Measurement& test) {
  Samples samples = std::ranges::find(test.counts.series, EventId{0x02}, &Series::event)->samples;
  std::ranges::sort(samples);
  return static_cast<double>(samples.at(samples.size() / 2)) / test.repetitions;
}

TEST_F(LlvmMca, AgreesWithTheReadingsOfM1) {
  SKIP_WITHOUT_CORPUS();
  for (const std::string core : {"firestorm", "icestorm"}) {
    const std::map<std::string, PublishedRow> rows = published_table(core);
    std::vector<Measurement> tests;  // the first table of each
    std::vector<std::string> pages;
    std::vector<std::string> codes;
    for (const auto& row : rows) {
      const auto file = *corpus_folder() / "measurements" / core / (row.first + ".html");
      const ApplecpuPage page = parse_applecpu_page(read_text(file, 16 * kMiB), row.first, file);
      for (const Measurement& table : page.entry.measurements) {
        const bool repeats = !tests.empty() && pages.back() == row.first &&
                             tests.back().text == table.text && tests.back().title == table.title;
        if (repeats) continue;
        tests.push_back(table);
        pages.push_back(row.first);
        codes.push_back(table.text);
      }
    }
    for (const std::string& cpu : {"m1pmu-" + core, std::string("apple-m1")}) {
      const McaPredictions predictions = predict(cpu, codes);
      McaTally latency_tests;
      McaTally throughput_tests;
      McaTally listed_latencies;
      McaTally listed_throughputs;
      for (std::size_t index = 0; index < tests.size(); ++index) {
        const Measurement& test = tests[index];
        const auto predicted = [&](double McaPrediction::*figure) {
          return predictions[index] ? std::optional(*predictions[index].*figure) : std::nullopt;
        };
        if (to_lower(test.title) == "uops") {
          const PublishedRow& row = rows.at(pages[index]);
          if (const auto cell = parse_real(row.at("latency"))) {
            listed_latencies.add(predicted(&McaPrediction::latency), *cell, *cell, pages[index]);
          }
          if (const auto cell = parse_real(row.at("throughput"))) {
            listed_throughputs.add(predicted(&McaPrediction::throughput), *cell, *cell,
                                   pages[index]);
          }
          continue;
        }
        // The tolerance is of the instruction's own latency, unless that is 0.
        const double cycles = published_cycles(test);
        const double own = cycles - test.chain_cycles;
        (test.is(TestRole::Latency) ? latency_tests : throughput_tests)
            .add(predicted(&McaPrediction::cycles), cycles, own > 0.1 ? own : test.chain_cycles,
                 pages[index] + " " + test.title);
      }
      const std::string name = fmt::format("{} on {}, ", cpu, core);
      const double least = std::min({latency_tests.report(name + "latency tests"),
                                     throughput_tests.report(name + "throughput tests"),
                                     listed_latencies.report(name + "listed latencies"),
                                     listed_throughputs.report(name + "listed throughputs")});
      if (cpu == "m1pmu-firestorm") {
        EXPECT_GE(least, 85);
      }
    }
  }
}

// Nothing for a loop that llvm-mca would misread, since it runs every line in every turn.
std::optional<std::string> straight_turn(const CutLoop& loop) {
  std::string text;
  int instructions = 0;
  for (const CompiledLine& line : loop.lines) {
    if (line.mnemonic.empty()) continue;
    ++instructions;
    text += line.text.substr(0, line.text.find(';')) + '\n';
  }
  const std::set<TurnCounts> ways = possible_counts(loop.lines);
  if (ways.size() != 1 || ways.begin()->first != instructions) return std::nullopt;
  return text;
}

TEST_F(LlvmMca, AgreesWithTheSimulatorOnCompiledLoops) {
  std::vector<std::string> codes;
  for (const CutLoop& loop : compiled_loops({"-O2", "-O3"})) {
    const std::optional<std::string> turn = straight_turn(loop);
    if (!turn) continue;
    scratch_.write(fmt::format("loops/{:03}.s", codes.size()), loop.text());
    codes.push_back(*turn);
  }
  for (const auto& [chip, core] : {std::pair("m1", "firestorm"), std::pair("m4", "m4-p")}) {
    const nlohmann::json results =
        run_cli({"measure", scratch_.path("loops"), "--backend", "sim", "--chip", chip, "-e",
                 "cycles", "--samples", "1", "-q", "--json"},
                {.timeout = Seconds(1200)})
            .json()
            .at("results");
    std::vector<double> shares;
    for (const std::string& cpu : {fmt::format("m1pmu-{}", core), fmt::format("apple-{}", chip)}) {
      const McaPredictions predictions = predict(cpu, codes);
      McaTally loops;
      for (const nlohmann::json& result : results) {
        if (result.at("status") != "ok") continue;
        const std::size_t index = std::stoul(result.at("name").get<std::string>());
        const double cycles = result.at("events").at(0).at("value");
        loops.add(predictions[index] ? std::optional(predictions[index]->cycles) : std::nullopt,
                  cycles, cycles, codes[index]);
      }
      shares.push_back(loops.report(fmt::format("{} on simulated {}, loops", cpu, core)));
    }
    EXPECT_GT(shares[0], shares[1]);
  }
}

}  // namespace
}  // namespace m1pmu

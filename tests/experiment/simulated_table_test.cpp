// Gives `table` on the simulated Firestorm nothing but the instruction of each of applecpu's pages,
// and compares its row with the published one. docs/evidence.md has the figures.
//
// M1PMU_PAGES chooses the pages, as in tests/sim/model/corpus_test.cpp: `kept-aside`, `all`, or
// `studied`, which also lists each difference. Unset, it is every page of a sample of mnemonics.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <regex>

#include "analysis/instructions/instruction_table.h"
#include "import/readings/applecpu_page.h"
#include "recording/file.h"
#include "support/cli.h"
#include "support/kept_aside.h"
#include "support/published_table.h"

namespace m1pmu {
namespace {

std::string mnemonic_of_page(const std::string& page) { return page.substr(0, page.find('_')); }

// The code of the uops test, without its padding. Nothing for a page on two fused instructions.
std::optional<std::string> instruction_of_page(const std::string& page) {
  const std::string file = corpus_folder().value() / "measurements/firestorm" / (page + ".html");
  const Entry entry =
      parse_applecpu_page(read_text(file, limits::kImportedFileBytes), page, file).entry;
  const auto uops = std::find_if(entry.measurements.begin(), entry.measurements.end(),
                                 [](const Measurement& test) { return test.title == "uops"; });
  const std::string& text = (uops != entry.measurements.end() ? *uops : entry.measurements[0]).text;
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() > 1 && !lines[1].starts_with("nop")) return std::nullopt;
  return fmt::format("{}", fmt::join(split_words(split(lines[0], ';')[0]), " "));
}

bool is_near_published(std::optional<double> found, const std::string& published) {
  const double figure = published == "-" ? 0 : std::stod(published);
  return found && std::abs(*found - figure) <= 0.1 * figure;
}

constexpr const char* kMoveToInteger = "fmov x0, d0";
constexpr const char* kMoveToVector = "fmov d0, x0";

// The published figure of a path between the register files includes the move that leads back.
double as_published(const Latency& latency, const InstructionTable& table) {
  for (const std::string_view move : {kMoveToInteger, kMoveToVector}) {
    const std::string way_back = fmt::format("\n{}", move.substr(0, move.find('0')));
    if (latency.at_most || latency.test->text.find(way_back) == std::string::npos) continue;
    return latency.cycles + std::ranges::find(table.rows, move, &InstructionRow::instruction)
                                ->latencies.at(0)
                                .cycles;
  }
  return latency.cycles;
}

// Several pages may share an instruction and differ in its values, as those of a fast and a slow
// division do. So each published figure has to be one of the row's.
std::string differences_from_published(const InstructionTable& table, const InstructionRow& row,
                                       const PublishedRow& published) {
  if (row.entry->failure) return " " + row.entry->failure->message;
  std::string differences;
  static const std::regex kFigure("[0-9.]+");
  const std::string& latency = published.at("latency");
  for (std::sregex_iterator it(latency.begin(), latency.end(), kFigure), end; it != end; ++it) {
    const auto agrees = [&](const Latency& one) {
      return one.test->purpose->values != Values::Chased &&
             is_near_published(as_published(one, table), it->str());
    };
    if (std::any_of(row.latencies.begin(), row.latencies.end(), agrees)) continue;
    differences += fmt::format(" latency {}:", it->str());
    for (const Latency& one : row.latencies) differences += fmt::format(" {}", one.cycles);
  }
  const std::string& throughput = published.at("throughput");
  std::vector<Throughput> found = row.other_throughputs;
  std::erase_if(found,
                [](const Throughput& one) { return one.note != "slow" && one.note != "taken"; });
  if (row.throughput) found.push_back(*row.throughput);
  if (throughput != "-" && std::none_of(found.begin(), found.end(), [&](const Throughput& one) {
        return is_near_published(one.cycles, throughput);
      })) {
    differences +=
        fmt::format(" throughput {}: {}", throughput, found.empty() ? 0 : found.back().cycles);
  }
  if (!is_near_published(row.uops.retired, published.at("uops"))) {
    differences += fmt::format(" uops {}: {}", published.at("uops"), row.uops.retired.value_or(0));
  }
  return differences;
}

TEST(SimulatedTable, AgreesWithThePublishedRowsOfMostMnemonics) {
  SKIP_WITHOUT_CORPUS();
  constexpr std::size_t kSampledMnemonicStep = 12;
  const std::string choice =
      std::getenv("M1PMU_PAGES") != nullptr ? std::getenv("M1PMU_PAGES") : "";
  const std::map<std::string, PublishedRow> published = published_table("firestorm");
  std::map<std::string, std::size_t> numbers;
  std::map<std::string, std::string> instructions;
  std::string list = fmt::format("{}\n{}\n", kMoveToInteger, kMoveToVector);
  for (const auto& [page, row] : published) {
    const std::size_t number =
        numbers.emplace(mnemonic_of_page(page), numbers.size()).first->second;
    const bool chosen = choice.empty()
                            ? number % kSampledMnemonicStep == 0
                            : choice == "all" || is_kept_aside(page) != (choice == "studied");
    const std::optional<std::string> text = chosen ? instruction_of_page(page) : std::nullopt;
    if (!text) continue;
    instructions[page] = *text;
    list.append(*text).append("\n");
  }
  const Scratch scratch;
  run_cli({"table", "--backend", "sim", scratch.write("forms.txt", list), "-o", scratch.path("r")},
          {.timeout = Seconds(900)});
  const Recording recording = read_recording(scratch.path("r")).parts.at(0);
  const InstructionTable table = analyze_instructions(recording, EventTable(find_chip("m1")));

  std::map<std::string, bool> agrees;  // on every page of the mnemonic
  std::size_t agreeing_pages = 0;
  for (const auto& page : instructions) {
    const auto row = std::find_if(table.rows.begin(), table.rows.end(),
                                  [&](const auto& one) { return one.instruction == page.second; });
    const std::string differences =
        row == table.rows.end() ? " no row"
                                : differences_from_published(table, *row, published.at(page.first));
    agrees.emplace(mnemonic_of_page(page.first), true).first->second &= differences.empty();
    agreeing_pages += differences.empty() ? 1 : 0;
    if (choice == "studied" && !differences.empty()) {
      fmt::print("{} ({}):{}\n", page.first, page.second, differences);
    }
  }
  const auto agreeing =
      std::count_if(agrees.begin(), agrees.end(), [](const auto& one) { return one.second; });
  fmt::print("{} of {} mnemonics and {} of {} pages agree\n", agreeing, agrees.size(),
             agreeing_pages, instructions.size());
  EXPECT_GE(static_cast<double>(agreeing), 0.9 * static_cast<double>(agrees.size()));
}

}  // namespace
}  // namespace m1pmu

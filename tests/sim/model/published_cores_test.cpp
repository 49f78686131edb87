// Runs Jiajie Chen's tables of M1, M2 and M4 through `m1pmu measure` on the simulator. The rows
// that differ are named here, and docs/evidence.md says how.
//
// It takes every fourth test, or with M1PMU_EVERY_ROW=1 all of them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using TableRow = std::vector<std::string>;
using Labels = std::set<std::string>;

struct TabledCore {
  std::string chip;
  std::string type;
  Labels missed_rows;
  std::size_t mixes = 0;
  Labels missed_mixes;
};

std::vector<TableRow> rows_of(const std::string& file, const TabledCore& core) {
  const std::string text = read_text(corpus_folder().value() / "more" / file, kMiB);
  std::vector<TableRow> rows;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() > 2 && cells[0] == core.chip && cells[1] == core.type) {
      rows.emplace_back(cells.begin() + 2, cells.end());
    }
  }
  return rows;
}

// The table's instructions write register 0, and read registers 1 to 3.
std::string renumbered(std::string instruction, char from, unsigned to) {
  const std::size_t place = instruction.find(from, instruction.find(' '));
  if (place != std::string::npos) instruction.replace(place, 1, std::to_string(to));
  return instruction;
}

struct TabledTest {
  std::string label;
  std::string code;
  std::string published;  // one figure, or two with a slash between them
  unsigned copies = 0;    // for a rate; a latency has none
};

TabledTest rate_test(const std::string& label, const std::vector<std::string>& group,
                     const std::string& published) {
  constexpr unsigned kFirstResult = 4;
  constexpr unsigned kResults = 20;
  TabledTest test{label, "", published, kResults};
  for (unsigned index = 0; index < kResults * group.size(); ++index) {
    test.code +=
        renumbered(group[index % group.size()], '0', kFirstResult + index % kResults) + "\n";
  }
  return test;
}

TabledTest latency_test(const std::string& label, const std::string& instruction,
                        const std::string& published) {
  return {label + " latency", renumbered(instruction, '0', label.ends_with("(addend)") ? 3 : 1),
          published};
}

// "3x int csel + fmov f2i"
std::vector<std::string> group_of(std::string_view mix, const std::vector<TableRow>& rows) {
  std::vector<std::string> group;
  for (std::string_view part : split(mix, '+')) {
    part = trim(part);
    const bool counted = part.substr(1).starts_with("x ");
    const std::string_view label = part.substr(counted ? 3 : 0);
    const auto row = std::ranges::find_if(
        rows, [&](const TableRow& each) { return each[0].find(label) != std::string::npos; });
    EXPECT_TRUE(row != rows.end() || label == "not taken branch") << label;
    group.insert(group.end(), counted ? part[0] - '0' : 1,
                 row != rows.end() ? (*row)[1] : "b.eq .+4");
  }
  return group;
}

void expect_agreement(const TabledCore& core, const std::vector<TabledTest>& tests,
                      const Labels& misses) {
  const std::size_t step = std::getenv("M1PMU_EVERY_ROW") != nullptr ? 1 : 4;
  const Scratch scratch;
  for (std::size_t index = 0; index < tests.size(); index += step) {
    scratch.write(fmt::format("{:03}.s", index),
                  fmt::format("//@ unroll {}\n//@ iterations 20\n//@ setup\nmov x1, x28\nmov x2, "
                              "x28\n//@ real\n{}\n",
                              tests[index].copies != 0 ? 10 : 50, tests[index].code));
  }
  const nlohmann::json output =
      run_cli({"measure", scratch.path(), "--backend", "sim", "--chip", core.chip, "--core",
               core.type, "-e", "cycles", "--samples", "1", "--json", "-q"})
          .json();
  ASSERT_EQ(output.at("results").size(), (tests.size() + step - 1) / step);
  for (const nlohmann::json& result : output.at("results")) {
    const TabledTest& test = tests.at(std::stoul(result.at("name").get<std::string>()));
    const double cycles = result.at("events").at(0).at("value");
    const double ours = test.copies != 0 ? test.copies / cycles : cycles;
    const bool agrees = std::ranges::any_of(split(test.published, '/'), [&](auto figure) {
      return std::abs(ours / parse_real(figure).value() - 1) <= 0.10;
    });
    EXPECT_NE(agrees, misses.contains(test.label))
        << test.label << " is " << ours << ", and on the chip " << test.published;
  }
}

class PublishedCore : public testing::TestWithParam<TabledCore> {};

INSTANTIATE_TEST_SUITE_P(
    Six, PublishedCore,
    testing::Values(
        TabledCore{"m1", "p", {"int add", "int sbfm", "int ubfm"}, 26, {"fmov f2i + 4x fp fadd"}},
        TabledCore{"m1", "e", {"int sdiv", "int udiv"}, 10, {}},
        TabledCore{"m2", "p", {"int add", "int nop", "int sbfm", "int ubfm"}},
        TabledCore{"m2", "e", {"int sdiv", "int udiv"}},
        TabledCore{"m4",
                   "p",
                   {},
                   38,
                   {"fp fdiv + fmov f2i", "fp fdiv + 2x fmov f2i", "2x int csel + 2x fmov f2i",
                    "4x int csel + 3x int madd", "4x int csel + int sdiv"}},
        TabledCore{"m4",
                   "e",
                   {"asimd fadd latency", "fp fadd latency", "int sdiv", "int udiv"},
                   15,
                   {"fp fdiv + fmov f2i", "fp fdiv + 2x fp fmul"}}),
    [](const auto& test) { return test.param.chip + test.param.type; });

TEST_P(PublishedCore, HasTheLatencyAndRateOfEachRow) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<TableRow> rows = rows_of("cores.tsv", GetParam());
  ASSERT_EQ(rows.size(), 53U);
  std::vector<TabledTest> tests;
  for (const TableRow& row : rows) {
    if (row[2] != "-") tests.push_back(latency_test(row[0], row[1], row[2]));
    tests.push_back(rate_test(row[0], {row[1]}, row[3]));
  }
  expect_agreement(GetParam(), tests, GetParam().missed_rows);
}

TEST_P(PublishedCore, SharesPipesAsEachMixShows) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<TableRow> rows = rows_of("cores.tsv", GetParam());
  std::vector<TabledTest> tests;
  for (const TableRow& mix : rows_of("mixes.tsv", GetParam())) {
    tests.push_back(rate_test(mix[0], group_of(mix[0], rows), mix[1]));
  }
  ASSERT_EQ(tests.size(), GetParam().mixes);
  if (!tests.empty()) expect_agreement(GetParam(), tests, GetParam().missed_mixes);
}

}  // namespace
}  // namespace m1pmu

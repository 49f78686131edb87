// The instruction table of applecpu's pages, against the table that their author published.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "analysis/instructions/instruction_table.h"
#include "analysis/instructions/pipe_usage.h"
#include "analysis/rates/rate.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/published_table.h"

namespace m1pmu {
namespace {

bool within_a_tenth(std::optional<double> found, double published) {
  return found && std::abs(*found - published) <= 0.1 * published;
}

// The published table has "-" for no uops.
bool uops_agree(const Uops& uops, const PublishedRow& published) {
  const auto agrees = [&](std::optional<double> found, const char* column) {
    return within_a_tenth(found, published.at(column) == "-" ? 0 : std::stod(published.at(column)));
  };
  return agrees(uops.retired, "uops") && agrees(uops.integer, "int") &&
         agrees(uops.memory, "mem") && agrees(uops.simd, "fp");
}

// Each published figure is one of the row's, bound or not, and the row's lie in their range.
bool latencies_agree(const std::vector<Latency>& latencies, const std::string& published) {
  static const std::regex kFigure("(≤)?([0-9.]+)");
  std::vector<double> figures;
  for (std::sregex_iterator it(published.begin(), published.end(), kFigure), end; it != end; ++it) {
    figures.push_back(std::stod((*it)[2]));
    const bool found = std::any_of(latencies.begin(), latencies.end(), [&](const Latency& one) {
      return within_a_tenth(one.cycles, figures.back()) && one.at_most == (*it)[1].matched;
    });
    if (!found) return false;
  }
  const auto range = std::minmax_element(figures.begin(), figures.end());
  return std::all_of(latencies.begin(), latencies.end(), [&](const Latency& one) {
    return one.cycles >= 0.9 * *range.first && one.cycles <= 1.1 * *range.second;
  });
}

TEST(RealTable, AgreesWithThePublishedOneOnEachCore) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<Recording> cores = read_recording(applecpu_recording()).parts;
  ASSERT_EQ(cores.size(), 2U);
  for (const Recording& core : cores) {
    const auto published = published_table(core.source.core);
    const InstructionTable table = analyze_instructions(core, EventTable(find_chip("m1")));
    ASSERT_EQ(table.rows.size(), published.size());
    std::vector<std::string> wrong;
    for (const InstructionRow& row : table.rows) {
      const PublishedRow& theirs = published.at(row.entry->name);
      // He leaves out the latency of many loads whose pages have a test of it.
      const bool latency =
          theirs.at("latency") == "-" || latencies_agree(row.latencies, theirs.at("latency"));
      const bool throughput = row.throughput ? within_a_tenth(row.throughput->cycles,
                                                              std::stod(theirs.at("throughput")))
                                             : theirs.at("throughput") == "-";
      if (!latency || !throughput || !uops_agree(row.uops, theirs))
        wrong.push_back(row.entry->name);
    }
    EXPECT_EQ(table.rows.size(), 2510U);
    EXPECT_EQ(wrong.size(), core.source.core == "firestorm" ? 2U : 4U)
        << ::testing::PrintToString(wrong);
  }
}

// Pages free an instruction from the flags with an ands or an fcmp before it. These are the only
// real mixes, and they show that uops add time just when they have no other pipe to go to.
TEST(RealTable, MixesOnFirestormShowWhichPipesAreShared) {
  SKIP_WITHOUT_CORPUS();
  const Recording core = read_recording(applecpu_recording()).parts.at(0);
  const auto published = published_table("firestorm");
  std::map<bool, int> mixes;
  for (const Entry& page : core.entries) {
    const std::string& units = published.at(page.name).at("units");
    for (const Measurement& test : page.measurements) {
      const std::string helper = test.text.substr(0, 4);
      const std::size_t helpers = split(test.text, '\n').size() - test.copies;
      if (test.title != "throughput" || test.unroll > 100 || helpers == 0) continue;
      if (helper != "ands" && helper != "fcmp") continue;
      const Blocker blocker{.width = units == "u1-3" ? 3 : 1,
                            .cycles = throughput_of(page).value().cycles};
      const Mix mix{helper, static_cast<unsigned>(helpers), "", static_cast<unsigned>(test.copies)};
      const double cycles =
          rate_of(test.counts.cycles, page.harness.cycles, test.repetitions).value().value;
      const bool shared = helper == "ands" && units == "u1-3";
      EXPECT_NEAR(confined_cycles(mix, cycles, blocker), shared ? 1 : 0, 0.05) << test.name;
      ++mixes[shared];
    }
  }
  EXPECT_GE(mixes[true], 10);
  EXPECT_GE(mixes[false], 10);
}

}  // namespace
}  // namespace m1pmu

#include "analysis/instructions/fusion.h"

#include <gmock/gmock.h>

#include "analysis/rates/rate.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/published_table.h"

namespace m1pmu {
namespace {

constexpr std::uint32_t kCompareWord = 0xeb02003f;  // cmp x1, x2
constexpr std::uint32_t kBranchWord = 0x54000020;   // b.eq .+4
constexpr EventId kM1Issued = {0x52};

FusionRow fusion_row_of(const Recording& recording) {
  const FusionTable table = analyze_fusion(recording, EventTable(find_chip("m1")));
  return (table.pairs.empty() ? table.singles : table.pairs).at(0);
}

// Six pipes, and 600 repetitions. `saved` has the uops that the pair saves with each set of
// fillers.
Recording made_up_fusion(const std::vector<double>& saved, std::optional<double> counted = {}) {
  Entry entry{.kind = FusionEntry{{kCompareWord, kBranchWord}}};
  for (unsigned fillers = 9; const double each : saved) {
    for (const auto& [role, uops] : {std::pair{TestRole::Together, 2 - each},
                                     {TestRole::Apart, 2},
                                     {TestRole::Lighter, 1},
                                     {TestRole::LeftOut, 0}}) {
      Measurement test{.repetitions = 600};
      test.purpose = {.role = role, .mix = {.blocker = "integer", .blocker_copies = fillers}};
      test.counts.cycles = Samples(7, std::lround(100 * (fillers + uops)));
      if (counted) {
        const double issued = fillers + (role == TestRole::Together ? 2 - *counted : uops);
        test.counts.samples_of(kM1Issued, {}) = Samples(3, std::lround(600 * issued));
      }
      entry.measurements.push_back(test);
    }
    fillers += 2;
  }
  return {{}, {entry}};
}

TEST(Fusion, NeedsTwoTimingsThatAgreeOnAWholeUop) {
  EXPECT_EQ(fusion_row_of(made_up_fusion({1, 0.75})).holds, true);
  EXPECT_EQ(fusion_row_of(made_up_fusion({0.1, 0.4, -0.1})).holds, false);
  for (const std::vector<double>& saved :
       std::vector<std::vector<double>>{{}, {1}, {1, 0, 1}, {0.4, 0.4}, {-1, -1}, {3, 3}}) {
    const FusionRow row = fusion_row_of(made_up_fusion(saved));
    EXPECT_EQ(row.holds, std::nullopt) << testing::PrintToString(saved);
    EXPECT_NE(row.reason, "");
  }
}

TEST(Fusion, TrustsTheEventUnlessClearTimingsContradictIt) {
  EXPECT_EQ(fusion_row_of(made_up_fusion({0.4, 0.4}, 1)).holds, true);
  const FusionRow row = fusion_row_of(made_up_fusion({1, 1}, 0));
  EXPECT_EQ(row.holds, std::nullopt);
  EXPECT_THAT(row.reason, testing::HasSubstr("timings disagree"));
}

// applecpu has no tests with a pair kept apart, so the pages of its two halves stand for those.
TEST(RealFusion, IsFoundInTheCountsOfBothCores) {
  SKIP_WITHOUT_CORPUS();
  for (const Recording& core : read_recording(applecpu_recording()).parts) {
    const auto issued = [&](const Measurement& test) {
      return rate_of(Event{.id = kM1Issued}, test, core.entries.front().harness).value().value /
             static_cast<double>(test.copies);
    };
    const auto page = [&](const std::string& name) { return find_measurement(core, name).value(); };
    const auto verdict = [&](const std::vector<std::uint32_t>& code, double together,
                             double apart) {
      Entry entry{.kind = FusionEntry{code}};
      for (const auto& [role, uops] : {std::pair{TestRole::Together, together},
                                       {TestRole::Apart, apart},
                                       {TestRole::LeftOut, 0}}) {
        Measurement& test = entry.measurements.emplace_back(Measurement{.repetitions = 1000});
        test.purpose = {.role = role};
        test.counts.samples_of(kM1Issued, {}).push_back(std::lround(1000 * uops));
      }
      return fusion_row_of({{}, {entry}}).holds;
    };
    for (const auto& [pair, first, second] : {std::tuple{"AESD_AESIMC", "AESD", "AESIMC"},
                                              {"PMULL_EOR_1Q", "PMULL_1Q", "EOR_v_16B"},
                                              {"PMULL_EOR_8H", "PMULL_8H", "EOR_v_16B"}}) {
      const double apart = issued(*page(first).measurement) + issued(*page(second).measurement);
      // One of Firestorm's tests of throughput fuses only 7 copies in 8.
      for (const Measurement& test : page(pair).entry->measurements) {
        if (!test.is(TestRole::Uops) && !test.is(TestRole::Throughput)) continue;
        EXPECT_EQ(verdict(page(pair).measurement->code, issued(test), apart), true) << test.name;
      }
    }
    int removed = 0;
    for (const auto& [name, row] : published_table(core.source.core)) {
      if (!name.starts_with("MOV") && name != "NOP" && name != "B") continue;
      const Measurement& test = *page(name).measurement;
      const std::optional<bool> found = verdict({test.code.at(0)}, issued(test), issued(test));
      const bool none = row.at("int") == "-" && row.at("mem") == "-" && row.at("fp") == "-";
      // Icestorm has no time to remove every `mov` from sp where its page has no nops between them.
      if (core.source.core == "icestorm" && name.starts_with("MOV_from_sp") && !found) continue;
      EXPECT_EQ(found, none) << core.source.core << ' ' << name;
      removed += none ? 1 : 0;
    }
    EXPECT_GE(removed, 12);
  }
}

}  // namespace
}  // namespace m1pmu

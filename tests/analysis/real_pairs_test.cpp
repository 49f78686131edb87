// The noise filter on real M1 readings. The expected events are model-labelled, from the meanings
// of Apple's names and after seeing the data.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "analysis/pairs/pairs.h"
#include "base/random.h"
#include "import/readings/readings.h"
#include "support/files.h"

namespace m1pmu {
namespace {

struct LabelledPair {
  std::string names;
  std::vector<std::uint16_t> events;
};

// Every event with a name that is a hit.
std::vector<LabelledPair> labelled_instructions() {
  return {
      {"LDR_64:NOP", {0x52, 0x7d, 0x95, 0x9b, 0xa0, 0xa6}},
      {"LDR_64:ADD_reg_64", {0x7d, 0x95, 0x9b, 0xa0, 0xa6}},
      {"LDR_64:STR_64", {0x95, 0xa6}},
      {"STR_64:LDR_64", {0x96, 0xa7}},
      {"LDR_Q:LDR_64", {0x98}},
      {"STR_Q:STR_64", {0x99}},
      {"ADD_reg_64:NOP", {0x52, 0x7c, 0x97}},
      {"FADD_s_D:ADD_reg_64", {0x7e, 0x9a}},
      {"B:NOP", {0x8d, 0x90}},
      {"B_cc_not_taken:CBZ_not_taken", {0x94}},
      {"B_cc_taken:B_cc_not_taken", {0x90}},
      {"CBZ_not_taken:ADD_reg_64", {0x8d}},
      {"BL:B", {0x52, 0x7c, 0x8e}},
      {"DMB_SY:NOP", {0x52, 0x7d, 0x9c, 0xa7}},
      {"ISB_SY:NOP", {0x84}},
      {"LDNP_64:LDP_64", {0xe6}},
      {"LDNP_Q:LDP_Q", {0xe6}},
      {"STNP_64:STP_64", {0xa2, 0xc0, 0xe5}},
      {"STNP_Q:STP_Q", {0xa2, 0xc0, 0xe5}},
      {"CAS_64:SWP_64", {0x7c, 0xb3}},
      {"STADD_64:NOP", {0x52, 0x7c, 0x7d, 0x95, 0x9b, 0xa0, 0xa6, 0xa7}},
      {"ADD_reg_lsl_64:ADD_reg_64", {}},
      {"LDP_64:LDR_64", {}},
      {"LD4_multi_16B:ADD_reg_64", {0x7d, 0x7e, 0x98, 0x9b, 0xa0, 0xa6}},
      {"CSEL_64:ADC_64", {}},
  };
}

// Events that must be hit or only.
std::vector<LabelledPair> labelled_misses() {
  return {
      {"br_randomize:br_regular", {0xc5, 0xcb}},
      {"br_tgt_randomize:br_tgt_regular", {0xc6, 0xcb}},
      {"mem_load_randomize_131072:mem_load_randomize_4096", {0xa3, 0xbf}},
      {"mem_load3_randomize_262144:mem_load3_randomize_4096", {0xa3, 0xbf}},
      {"mem_store3_randomize_262144:mem_store3_randomize_4096", {0xa2, 0xa8, 0xc0}},
      {"mem_load6_page_randomize_1024:mem_load6_page_randomize_64", {0x05, 0xa1, 0xc1}},
      {"mem_load6_page_randomize_8192:mem_load6_page_randomize_1024", {0x0b}},
      {"mem_call7_dense_randomize_8192:mem_call7_dense_randomize_256", {0xdb}},
      {"br_indirect_call:br_call", {0x93}},
      {"br_call:br_uncond", {0x8e, 0x8f}},
      {"cas_fail_x:cas_x", {0xb4}},
      {"lxsx:lnsn", {0xb3}},
  };
}

// The new id of each id.
using Renumbering = std::array<std::uint16_t, 256>;

// Seed 0 changes nothing.
Renumbering renumber(Recording& recording, std::uint64_t seed) {
  Renumbering to{};
  std::iota(to.begin(), to.end(), 0);
  std::span<std::uint16_t> selectable = std::span(to).subspan(1);
  if (seed != 0) Random(seed).shuffle(selectable);
  const auto apply = [&](Counts& counts) {
    for (Series& series : counts.series) series.event.value = to[series.event.value];
  };
  for (Entry& entry : recording.entries) {
    apply(entry.harness);
    for (Measurement& measurement : entry.measurements) apply(measurement.counts);
  }
  return to;
}

// Calls `check` with each pair's verdicts under the true ids: first as read, then shuffled.
template <typename Check>
void check_labelled(Recording& recording, const std::vector<LabelledPair>& pairs, Check check) {
  for (const std::uint64_t seed : {0, 1}) {
    const Renumbering to = renumber(recording, seed);
    const Timings timings(recording);
    for (const LabelledPair& pair : pairs) {
      SCOPED_TRACE(recording.source.core + ' ' + pair.names + (seed == 0 ? "" : ", shuffled"));
      const PairResult result = analyze_named_pairs(recording, {pair.names}, timings).at(0);
      ASSERT_FALSE(result.failure);
      std::map<std::uint16_t, Verdict> verdicts;
      for (const Finding& finding : result.findings) {
        verdicts[std::find(to.begin(), to.end(), finding.event.value) - to.begin()] =
            finding.verdict;
      }
      EXPECT_FALSE(is_moved(verdicts.at(0x02)));
      check(pair, verdicts);
    }
  }
}

TEST(RealReadings, SingleInstructionsGiveTheLabelledHitsAndNoOtherNamedOne) {
  SKIP_WITHOUT_CORPUS();
  ImportedReadings readings = import_readings(*corpus_folder() / "measurements");
  const EventTable table(find_chip("m1"));
  check_labelled(readings.parts.at(0), labelled_instructions(),
                 [&](const auto& pair, auto verdicts) {
                   // The cycles spent rewinding after an isb are as much what it does as how long
                   // it takes.
                   if (pair.names == "ISB_SY:NOP") verdicts.erase(0x75);
                   std::vector<std::uint16_t> hits;
                   for (const auto& [id, verdict] : verdicts) {
                     if (verdict == Verdict::Hit && !table.at({id}).name.empty())
                       hits.push_back(id);
                   }
                   EXPECT_EQ(hits, pair.events);
                 });
}

// The tables of one test run the same code in loops of two shapes, so any hit between them is
// false. This needs no labels, and covers every id. Gives the pairs, and those with a hit.
std::pair<int, int> hits_between_equal_code(const Recording& recording, const Timing& timing) {
  int pairs = 0;
  int with_hit = 0;
  for (const Entry& page : recording.entries) {
    for (std::size_t i = 1; i < page.measurements.size(); ++i) {
      const Measurement& a = page.measurements[i - 1];
      const Measurement& b = page.measurements[i];
      if (a.text != b.text || a.title != b.title || a.loop.empty() || a.loop != b.loop) continue;
      if (a.repetitions != b.repetitions || a.turns == b.turns) continue;
      // The side with fewer turns is the real one, since the loop's own instructions do count.
      const auto [real, fake] = a.turns < b.turns ? std::pair(&a, &b) : std::pair(&b, &a);
      const PairResult result = compare_measurements({&page, real}, {&page, fake}, timing);
      ++pairs;
      with_hit += std::any_of(result.findings.begin(), result.findings.end(),
                              [](const Finding& one) { return one.verdict == Verdict::Hit; });
    }
  }
  return {pairs, with_hit};
}

// The figures of docs/evidence.md. The expected events follow from each page's mnemonic alone.
TEST(RealReadings, GiveThePublishedFiguresOfTheNoiseFilter) {
  SKIP_WITHOUT_CORPUS();
  const Recording firestorm = import_readings(*corpus_folder() / "measurements").parts.at(0);
  EXPECT_EQ(labelled_instructions().size() + labelled_misses().size(), 37U);
  const Timing timing = learn_timing(firestorm);
  EXPECT_EQ(hits_between_equal_code(firestorm, timing), std::pair(6627, 6));

  const Located nop = find_measurement(firestorm, "NOP").value();
  std::map<std::string, int> verdicts;
  for (const Entry& page : firestorm.entries) {
    const std::optional<Located> test = find_measurement(firestorm, page.name);
    const bool loads = family_of(page.kind).starts_with("ld");
    if (!test || !(loads || family_of(page.kind).starts_with("st"))) continue;
    const PairResult result = compare_measurements(*test, nop, timing);
    const Finding* unit = result.find(loads ? EventId{0xa6} : EventId{0xa7});
    ++verdicts[unit != nullptr ? std::string(to_string(unit->verdict)) : "silent"];
  }
  EXPECT_EQ(verdicts, (std::map<std::string, int>{{"hit", 455}, {"only", 9}, {"unstable", 2}}));
}

TEST(RealReadings, MissesAndMispredictsAreHitOrOnlyOnBothCores) {
  SKIP_WITHOUT_CORPUS();
  ImportedReadings readings = import_readings(*corpus_folder() / "data");
  ASSERT_EQ(readings.parts.size(), 2U);
  for (Recording& core : readings.parts) {
    check_labelled(core, labelled_misses(), [](const auto& pair, const auto& verdicts) {
      for (const std::uint16_t id : pair.events) {
        EXPECT_THAT(to_string(verdicts.at(id)), testing::AnyOf("hit", "only")) << id;
      }
    });
  }
}

}  // namespace
}  // namespace m1pmu

// The noise filter on real M1 readings. The expected events are model-labelled, from the meanings
// of Apple's names and after seeing the data.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "analysis/pairs.h"
#include "base/random.h"
#include "import/readings.h"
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

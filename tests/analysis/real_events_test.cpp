// explain and diff on the published readings of real M1s.

#include <gmock/gmock.h>

#include <numeric>
#include <utility>

#include "analysis/compare/diff.h"
#include "analysis/rules/explain.h"
#include "base/random.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

Recording real_core(const std::filesystem::path& path, const std::string& core) {
  for (Recording& part : read_recording(path).parts) {
    if (part.source.core == core) return std::move(part);
  }
  throw std::runtime_error("no readings of " + core);
}

bool rests_on(const Explanations& found, EventId event, EventId other) {
  for (const EventId input : found.of(event).uses) {
    const std::vector<EventId> twins = found.of(input).same_as;
    if (input == other || std::count(twins.begin(), twins.end(), other) > 0) return true;
    if (rests_on(found, input, other)) return true;
  }
  return false;
}

// One test, since the search takes seconds.
TEST(RealEvents, FirestormsEventsHaveRulesThatAgreeWithApplesNames) {
  SKIP_WITHOUT_CORPUS();
  const Explanations found = explain(real_core(applecpu_recording(), "firestorm"));
  for (const Explanation& one : found.events) {
    SCOPED_TRACE(to_string(one.event) + " = " + one.rule);
    ASSERT_FALSE(rests_on(found, one.event, one.event));
    EXPECT_THAT(one.rule, testing::Not(testing::ContainsRegex("( [-+] .*){4}")));
    std::size_t excepted = 0;
    for (const RuleException& exception : one.exceptions) excepted += exception.wrong;
    EXPECT_EQ(excepted, one.wrong);
  }
  // The figures that README.md and docs/explain.md state.
  EXPECT_EQ(found.distinct_rules(), 27U);
  EXPECT_EQ(found.distinct_rules(kNearlyExact), 17U);

  const EventTable names(find_chip("m1"));
  const std::map<std::string, std::string> first_terms = {
      {"INST_ALL", "instructions"},
      {"INST_BRANCH", "branches"},
      {"INST_INT_LD", "integer loads"},
      {"INST_INT_ST", "integer stores"},
      {"INST_INT_ALU", "integer instructions"},
      {"INST_SIMD_LD", "vector loads"},
      {"INST_SIMD_ST", "vector stores"},
      {"INST_SIMD_ALU", "SIMD and FP"},
      {"INST_LDST", "memory accesses"},
      {"INST_BARRIER", "barriers"},
      {"SCHEDULE_UOP", "0x53"},
      {"ATOMIC_OR_EXCLUSIVE_SUCC", "compare-and-swap"},
      {"ATOMIC_OR_EXCLUSIVE_FAIL", "exclusive"},
  };
  for (const auto& [name, words] : first_terms) {
    const std::string rule = found.of(names.resolve(name).id).rule;
    EXPECT_THAT(rule.substr(0, rule.find(" + ")), testing::HasSubstr(words)) << name;
  }
  EXPECT_EQ(found.of({0x52}).rule, "0x53 + 0x54 + 0x55");
  EXPECT_EQ(found.of({0x78}).rule, "0x54 + 0x56 + 0x58");
  const Explanation cycles = found.of({0x02});
  EXPECT_THAT(cycles.rule, testing::StartsWith("0x01 / 8 + 0x76 + 0xd6"));
  EXPECT_THAT(cycles.exceptions,
              testing::Contains(testing::Field(&RuleException::name, "branches")));
  // A slow clock is just active on the longest pages, where any small share of an event fits it.
  EXPECT_EQ(found.of({0x03}).kind, RuleKind::None);
  EXPECT_THAT(found.of({0x02}).same_as, testing::IsSupersetOf({EventId{0x6e}, EventId{0xfd}}));
  // Only bl calls, and half a count for a taken branch is a fluke of 1000 copies in a row.
  EXPECT_FALSE(found.of(names.resolve("INST_BRANCH_CALL").id).enough_evidence);
  EXPECT_EQ(found.of(names.resolve("FETCH_RESTART").id).kind, RuleKind::None);
}

TEST(RealEvents, CountsShuffledAmongPagesAreNotExplained) {
  SKIP_WITHOUT_CORPUS();
  Recording recording = real_core(applecpu_recording(), "firestorm");
  std::map<EventId, std::vector<Samples>> by_event;
  const std::size_t pages = recording.entries.size();
  for (std::size_t page = 0; page < pages; ++page) {
    // With no further tests, only the held-out accuracy stands between a fluke and a rule.
    recording.entries[page].measurements.resize(1);
    for (Series& series :
         std::exchange(recording.entries[page].measurements[0].counts.series, {})) {
      by_event.try_emplace(series.event, pages).first->second[page] = std::move(series.samples);
    }
  }
  Random random(1);
  for (auto& [event, samples] : by_event) {
    random.shuffle(samples);
    for (std::size_t page = 0; page < pages; ++page) {
      if (samples[page].empty()) continue;
      recording.entries[page].measurements[0].counts.series.push_back({event, {}, samples[page]});
    }
  }
  const Explanations found = explain(recording);
  EXPECT_GT(found.events.size(), 100U);
  for (const Explanation& one : found.events) {
    EXPECT_EQ(one.kind, RuleKind::None) << to_string(one.event) << " = " << one.rule;
  }
}

TEST(RealEvents, FirestormsNamesCarryOverToAnIcestormWithShuffledIds) {
  SKIP_WITHOUT_CORPUS();
  const Recording firestorm = real_core(m1_pmu_test_recording(), "firestorm");
  Recording icestorm = real_core(m1_pmu_test_recording(), "icestorm");
  EXPECT_TRUE(diff_recordings(firestorm, icestorm).same_ids);

  std::vector<std::uint16_t> new_ids(0xff);
  std::iota(new_ids.begin(), new_ids.end(), 1);
  Random(1).shuffle(new_ids);
  const auto renumbered = [&](EventId id) { return EventId{new_ids.at(id.value - 1)}; };
  for (Entry& entry : icestorm.entries) {
    for (Series& series : entry.harness.series) series.event = renumbered(series.event);
    for (Measurement& measurement : entry.measurements) {
      for (Series& series : measurement.counts.series) series.event = renumbered(series.event);
    }
  }

  const Diff diff = diff_recordings(firestorm, icestorm);
  EXPECT_FALSE(diff.same_ids);
  const EventTable names(find_chip("m1"));
  constexpr std::size_t kSmallGroup = 4;
  int right = 0;
  for (const EventMatch& match : diff.matches) {
    for (const EventId id : match.a) {
      if (names.at(id).name.empty()) continue;
      const bool found = std::count(match.b.begin(), match.b.end(), renumbered(id)) == 1;
      right += found && std::max(match.a.size(), match.b.size()) <= kSmallGroup ? 1 : 0;
      EXPECT_TRUE(found || match.ambiguous()) << names.at(id).name << " is matched wrongly";
    }
  }
  RecordProperty("named_events_matched", right);
  EXPECT_GE(right, 30);
}

}  // namespace
}  // namespace m1pmu

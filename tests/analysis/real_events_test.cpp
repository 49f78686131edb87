// explain and diff on the published readings of real M1s.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/compare/diff.h"
#include "analysis/rules/explain.h"
#include "base/random.h"
#include "base/text.h"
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

// The cells of a row of docs/findings.md that follow from an explanation.
std::string findings_cells(const Explanation& one) {
  // `explain` rounds down, so that 100% means every one.
  const auto percent = [](std::optional<double> share) {
    return fmt::format("{:.1f}%", std::floor(1000 * share.value_or(0) + 1e-9) / 10);
  };
  return fmt::format("| `{}` | {} | {} | {} |", one.rule, percent(one.accuracy),
                     percent(one.held_out_accuracy), one.support);
}

// It lists the largest exceptions, and may sum up the rest as "and 5 more pages".
void expect_exceptions_as_listed(const Explanation& one, std::string listed) {
  std::size_t unlisted = 0;
  for (const RuleException& exception : one.exceptions) {
    const std::string text = fmt::format("{} ({})", exception.name, exception.wrong);
    const std::size_t at = listed.find(text);
    if (at == std::string::npos) {
      unlisted += exception.wrong;
    } else {
      listed.erase(at, text.size());
    }
  }
  listed.erase(0, listed.find_first_not_of(", "));
  const std::string rest = unlisted > 0 ? fmt::format("and {} more pages", unlisted) : "";
  EXPECT_EQ(listed, one.exceptions.empty() ? "none" : rest);
}

void expect_findings_as_published(const Explanations& found) {
  const std::string page = read_text(source_folder() / "docs/findings.md", 1 << 20);
  std::size_t rules = 0;
  for (const std::string_view row : split(page, '\n')) {
    if (!row.starts_with("| 0x")) continue;
    SCOPED_TRACE(row);
    const std::vector<std::string_view> cells = split(row, '|');
    const bool has_rule = cells.size() > 4;
    std::vector<Explanation> events;
    for (const std::string_view id : split(cells[1], ',')) {
      events.push_back(found.of(parse_event_id(trim(id)).value()));
      EXPECT_EQ(events.back().rule, has_rule ? events.front().rule : "");
    }
    if (!has_rule) continue;
    ++rules;
    EXPECT_THAT(std::string(row), testing::HasSubstr(findings_cells(events.front())));
    expect_exceptions_as_listed(events.front(), std::string(trim(cells.at(7))));
  }
  EXPECT_EQ(rules, 14U);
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
  // The figures that README.md and docs/evidence.md state.
  EXPECT_EQ(found.measurements, 2510U);
  EXPECT_EQ(found.mnemonics, 425U);
  EXPECT_EQ(found.distinct_rules(), 27U);
  EXPECT_EQ(found.distinct_rules(kNearlyExact), 17U);
  EXPECT_EQ(found.of({0x02}).same_as.size() + 1, 8U);
  expect_findings_as_published(found);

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
  EXPECT_EQ(right, 33);  // as docs/evidence.md states
}

}  // namespace
}  // namespace m1pmu

#include "analysis/instructions/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/rates/rate.h"
#include "model/consistency.h"

namespace m1pmu {
namespace {

// A difference of at least kLeastOfAUop counts as one uop, and one of at most kMostOfNoUop as none.
// The margin is wide because a real Firestorm fuses only 7 in 8 copies of some pairs, as if a pair
// could not fuse across two decode groups. On a core half as wide that would be 3 in 4.
constexpr double kLeastOfAUop = 0.6;
constexpr double kMostOfNoUop = 0.25;

bool is_pair(const Entry& entry) { return entry.as<FusionEntry>().code.size() != 1; }

// The tests that have the same fillers.
struct FusionTests {
  Mix mix;
  const Measurement* together = nullptr;
  const Measurement* apart = nullptr;
  const Measurement* lighter = nullptr;
  const Measurement* left_out = nullptr;
};

std::vector<FusionTests> fusion_tests_in(const Entry& entry) {
  std::vector<FusionTests> sets;
  for (const Measurement& test : entry.measurements) {
    if (!test.purpose || test.failure) continue;
    if (sets.empty() || sets.back().mix != test.purpose->mix) sets.push_back({test.purpose->mix});
    FusionTests& set = sets.back();
    if (test.is(TestRole::Together)) set.together = &test;
    if (test.is(TestRole::Apart)) set.apart = &test;
    if (test.is(TestRole::Lighter)) set.lighter = &test;
    if (test.is(TestRole::LeftOut)) set.left_out = &test;
  }
  std::erase_if(sets, [&](const FusionTests& set) {
    return set.apart == nullptr || set.left_out == nullptr ||
           (is_pair(entry) && set.together == nullptr);
  });
  return sets;
}

FusionReading blank_reading(const FusionTests& set) {
  const auto* unit = std::ranges::find_if(
      kExecutionUnits, [&](ExecutionUnit each) { return name_of(each) == set.mix.blocker; });
  return {unit == kExecutionUnits.end() ? ExecutionUnit::Integer : *unit, set.mix.blocker_copies};
}

double uops_in_question(const Entry& entry, const FusionReading& reading) {
  return is_pair(entry) ? reading.saved : reading.uops;
}

bool shows_uop(const Entry& entry, const FusionReading& reading) {
  return uops_in_question(entry, reading) >= kLeastOfAUop;
}

void doubt_part_of_a_uop(const Entry& entry, FusionReading& reading) {
  const double uops = uops_in_question(entry, reading);
  const bool possible = reading.saved <= reading.uops + kMostOfNoUop;
  if (possible && (uops >= kLeastOfAUop || std::abs(uops) <= kMostOfNoUop)) return;
  reading.doubt = fmt::format("the difference is worth {:.2f} of {:.2f} uops", uops, reading.uops);
}

std::optional<FusionReading> counted_reading(const Entry& entry, const FusionTests& set,
                                             const Event& event) {
  const auto issued = [&](const Measurement* test) { return rate_of(event, *test, entry.harness); };
  const std::optional<Rate> apart = issued(set.apart);
  const std::optional<Rate> left_out = issued(set.left_out);
  const std::optional<Rate> together = is_pair(entry) ? issued(set.together) : apart;
  if (!apart || !left_out || !together) return std::nullopt;
  FusionReading reading = blank_reading(set);
  reading.counted = true;
  reading.uops = apart->value - left_out->value;
  reading.saved = apart->value - together->value;
  if (left_out->value < reading.fillers - kLeastOfAUop) {
    reading.doubt = fmt::format("{} counts {:.1f} uops for {} fillers", event.label(),
                                left_out->value, reading.fillers);
  } else {
    doubt_part_of_a_uop(entry, reading);
  }
  return reading;
}

// Works out uops from cycles. With every pipe busy, each uop adds as much time as one filler.
std::optional<FusionReading> timed_reading(const Entry& entry, const FusionTests& set) {
  double scatter = 0;
  bool timed = set.lighter != nullptr && set.mix.blocker_copies != 0;
  const auto cycles = [&](const Measurement* test) {
    if (test == nullptr) return 0.0;
    const std::optional<Rate> rate =
        rate_of(test->counts.cycles, entry.harness.cycles, test->repetitions);
    timed = timed && rate && rate->value > 0;
    // Disturbances only add time, so the scatter is taken from the faster half of the runs.
    const std::vector<double> runs(test->counts.cycles.begin(), test->counts.cycles.end());
    scatter = std::max(scatter, (median(runs) - quantile(runs, 0.25)) / test->repetitions);
    return rate.value_or(Rate{}).value;
  };
  const double apart = cycles(set.apart);
  const double together = is_pair(entry) ? cycles(set.together) : apart;
  const double lighter = cycles(set.lighter);
  const double left_out = cycles(set.left_out);
  if (!timed) return std::nullopt;

  FusionReading reading = blank_reading(set);
  const double one_uop = left_out / reading.fillers;
  reading.uops = (apart - left_out) / one_uop;
  reading.saved = (apart - together) / one_uop;
  if (scatter / one_uop > kMostOfNoUop) {
    reading.doubt = "the runs differ by too much of what one uop is worth";
  } else if (std::abs((apart - lighter) / one_uop - 1) > kMostOfNoUop) {
    reading.doubt =
        fmt::format("the {} pipes are not what limits the test, so one uop would not show",
                    name_of(reading.unit));
  } else {
    doubt_part_of_a_uop(entry, reading);
  }
  return reading;
}

std::vector<FusionReading> timed_readings(const Entry& entry) {
  std::vector<FusionReading> readings;
  for (const FusionTests& set : fusion_tests_in(entry)) {
    if (auto reading = timed_reading(entry, set)) readings.push_back(std::move(*reading));
  }
  return readings;
}

// The order of instructions can change how well a real core fills its pipes, so two numbers of
// fillers must agree. A reading that has a doubt is ignored.
FusionReading agreed_reading(const Entry& entry, const std::vector<FusionReading>& readings,
                             ExecutionUnit unit) {
  std::vector<FusionReading> clear;
  FusionReading agreed{.unit = unit, .doubt = "its cycles were not counted"};
  for (const FusionReading& reading : readings) {
    if (reading.unit != unit) continue;
    if (reading.doubt.empty()) clear.push_back(reading);
    agreed = reading;
  }
  const auto showing = std::ranges::count_if(
      clear, [&](const FusionReading& reading) { return shows_uop(entry, reading); });
  if (showing != 0 && showing != std::ssize(clear)) {
    agreed.doubt = "the timings with different numbers of fillers disagree";
  } else if (clear.size() > 1) {
    agreed = clear.back();
  } else if (agreed.doubt.empty()) {
    agreed.doubt = "only one number of fillers gave a clear timing";
  }
  return agreed;
}

// Whether a pair's timings show that its branch does not compete with the integer fillers, which
// means that this core has separate pipes for branches.
bool has_branch_on_own_pipe(const Entry& entry) {
  if (!entry.is<FusionEntry>() || entry.as<FusionEntry>().code.size() != 2) return false;
  const Instruction first = decode(entry.as<FusionEntry>().code.front());
  if (first.kind != Kind::Integer || may_never_issue(selector_of(first)) ||
      !decode(entry.as<FusionEntry>().code.back()).is_conditional_branch()) {
    return false;
  }
  const FusionReading agreed = agreed_reading(entry, timed_readings(entry), ExecutionUnit::Integer);
  return agreed.doubt.empty() && agreed.uops < 1 + kLeastOfAUop;
}

// The verdict from timing. It is enough that one unit shows a uop disappearing. To say that none
// does, every unit must be clear, and the fillers must have competed with each instruction that has
// to issue. `branches_hide` says that branches have pipes of their own.
FusionReading timed_verdict(const Entry& entry, const std::vector<FusionReading>& readings,
                            bool branches_hide) {
  const std::vector<std::uint32_t>& code = entry.as<FusionEntry>().code;
  std::optional<FusionReading> verdict;
  for (const ExecutionUnit unit : units_to_time(code)) {
    FusionReading agreed = agreed_reading(entry, readings, unit);
    if (agreed.doubt.empty() && shows_uop(entry, agreed)) return agreed;
    if (verdict && !verdict->doubt.empty()) continue;
    agreed.uops += verdict ? verdict->uops : 0;
    verdict = std::move(agreed);
  }
  if (!verdict) return {.doubt = "the recording lacks its machine code"};
  const auto computing = std::ranges::count_if(code, [&](std::uint32_t word) {
    const Instruction instruction = decode(word);
    return instruction.is_conditional_branch() ||
           (instruction.kind == Kind::Branch && branches_hide) ||
           !may_never_issue(selector_of(instruction));
  });
  if (verdict->doubt.empty() && verdict->uops + 1 - kLeastOfAUop < static_cast<double>(computing)) {
    verdict->doubt = "it may run on a pipe that the fillers do not use";
  }
  return *verdict;
}

FusionRow fusion_row(const Entry& entry, const std::optional<Event>& event, bool branches_hide) {
  FusionRow row{&entry};
  if (entry.failure) return row;
  row.readings = timed_readings(entry);
  const FusionReading timed = timed_verdict(entry, row.readings, branches_hide);
  FusionReading basis = timed;
  for (const FusionTests& set : fusion_tests_in(entry)) {
    const std::optional<FusionReading> counted =
        event ? counted_reading(entry, set, *event) : std::nullopt;
    if (!counted) continue;
    row.readings.insert(row.readings.begin(), *counted);
    if (counted->doubt.empty() || !timed.doubt.empty()) basis = *counted;
    break;
  }
  if (basis.doubt.empty() && timed.doubt.empty() &&
      shows_uop(entry, basis) != shows_uop(entry, timed)) {
    basis.doubt = fmt::format("{} and the timings disagree", event->label());
  }
  row.reason = basis.doubt;
  if (!basis.doubt.empty()) return row;
  row.holds = shows_uop(entry, basis) == is_pair(entry);
  if (is_pair(entry) && !*row.holds && basis.uops < 1 + kLeastOfAUop) {
    row.reason = basis.uops < kLeastOfAUop ? "neither issues, even apart"
                                           : "one of them does not issue, even apart";
  }
  row.basis = std::move(basis);
  return row;
}

}  // namespace

bool FusionTable::any_failure() const {
  const auto failed = [](const FusionRow& row) { return row.entry->failure.has_value(); };
  return std::ranges::any_of(pairs, failed) || std::ranges::any_of(singles, failed);
}

std::optional<Event> issue_event(const EventTable& events) { return events.find("SCHEDULE_UOP"); }

std::vector<ExecutionUnit> units_to_time(std::span<const std::uint32_t> code) {
  using enum ExecutionUnit;
  std::set<ExecutionUnit> units;
  for (const std::uint32_t word : code) {
    const Instruction instruction = decode(word);
    const auto uses = [&](RegisterFile file) {
      return instruction.reads.count(file) + instruction.writes.count(file) != 0;
    };
    // On a real core, accesses that follow each other closely are replayed, and the event counts
    // the replays. So accesses get Integer too, which sorts first and is the unit used for
    // counting.
    switch (instruction.kind) {
      case Kind::Integer:
      case Kind::Branch:
      case Kind::Hint:
        units.insert(Integer);
        break;
      case Kind::Simd:
        units.insert(Simd);
        if (uses(RegisterFile::Integer)) units.insert({Integer, Load});
        break;
      case Kind::Load:
      case Kind::Prefetch:
        units.insert({Integer, Load});
        break;
      case Kind::Store:
        units.insert({Integer, Store});
        break;
      default:
        units.insert(kExecutionUnits.begin(), kExecutionUnits.end());
    }
  }
  return {units.begin(), units.end()};
}

std::optional<bool> timing_shows_uop(const Entry& entry, ExecutionUnit unit) {
  const FusionReading agreed = agreed_reading(entry, timed_readings(entry), unit);
  return agreed.doubt.empty() ? std::optional(shows_uop(entry, agreed)) : std::nullopt;
}

FusionTable analyze_fusion(const Recording& recording, const EventTable& events) {
  FusionTable table{.event = issue_event(events)};
  const bool branches_hide = std::ranges::any_of(recording.entries, has_branch_on_own_pipe);
  for (const Entry& entry : recording.entries) {
    if (!entry.is<FusionEntry>()) continue;
    (is_pair(entry) ? table.pairs : table.singles)
        .push_back(fusion_row(entry, table.event, branches_hide));
  }
  return table;
}

}  // namespace m1pmu

#include "analysis/instructions/table_diff.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "analysis/rates/thresholds.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

Likeness likeness_of_figures(std::optional<double> a, std::optional<double> b) {
  if (!a || !b) return Likeness::Absent;
  const double gap = std::abs(*a - *b);
  const bool differ = gap >= 1 || gap > std::max(0.01, kTimingTolerance * std::max(*a, *b));
  return differ ? Likeness::Differs : Likeness::Same;
}

// What a test times, whatever registers it uses: the input operand, the output operand, whether the
// figure is only an upper bound, the values, and whether the operands were assumed.
using Timed = std::tuple<unsigned, unsigned, bool, Values, bool>;
using LeastCycles = std::map<Timed, double>;

void keep_least(const Measurement& test, double cycles, LeastCycles& timings,
                bool at_most = false) {
  const TestPurpose purpose = test.purpose.value_or(TestPurpose{});
  const Timed timed{purpose.input.operand, purpose.output.operand, at_most, purpose.values,
                    purpose.operands_assumed};
  double& least = timings.try_emplace(timed, cycles).first->second;
  least = std::min(least, cycles);
}

LeastCycles latencies_by_path(const InstructionRow& row) {
  LeastCycles paths;
  for (const Latency& one : row.latencies) keep_least(*one.test, one.cycles, paths, one.at_most);
  return paths;
}

LeastCycles throughputs_by_values(const InstructionRow& row) {
  LeastCycles values;
  if (row.throughput) keep_least(*row.throughput->test, row.throughput->cycles, values);
  for (const Throughput& one : row.other_throughputs) keep_least(*one.test, one.cycles, values);
  return values;
}

bool is_bound(const Timed& timed) { return std::get<2>(timed); }

// Over the tests that both sides have.
Likeness likeness_of_timings(const LeastCycles& a, const LeastCycles& b) {
  Likeness all = Likeness::Absent;
  for (const auto& [timed, cycles] : a) {
    if (!b.contains(timed)) continue;
    const Likeness one = likeness_of_figures(cycles, b.at(timed));
    all = std::max(all, one == Likeness::Differs && is_bound(timed) ? Likeness::BoundsDiffer : one);
  }
  return all;
}

// An exact figure differs from the other side's bound only if it exceeds it.
Likeness likeness_to_bounds(const LeastCycles& figures, const LeastCycles& bounds) {
  Likeness all = Likeness::Absent;
  for (const auto& [timed, cycles] : figures) {
    Timed bound = timed;
    if (std::exchange(std::get<2>(bound), true) || !bounds.contains(bound)) continue;
    if (cycles > bounds.at(bound) &&
        likeness_of_figures(cycles, bounds.at(bound)) == Likeness::Differs)
      return Likeness::Differs;
    if (!bounds.contains(timed)) all = Likeness::Open;
  }
  return all;
}

Likeness likeness_of_latencies(const LeastCycles& a, const LeastCycles& b) {
  if (a.empty() || b.empty()) return Likeness::Absent;
  const Likeness all =
      std::max({likeness_of_timings(a, b), likeness_to_bounds(a, b), likeness_to_bounds(b, a)});
  return all == Likeness::Absent ? Likeness::Open : all;
}

// Whether each copy reads a register that the one before it wrote.
bool copies_are_chained(const Measurement& test) {
  if (test.code.empty()) return false;
  const Instruction first = decode(test.code.front());
  return std::any_of(first.writes.begin(), first.writes.end(), [&](Register shared) {
    return std::ranges::all_of(test.code, [&](std::uint32_t word) {
      const Instruction copy = decode(word);
      return copy.reads.contains(shared) && copy.writes.contains(shared);
    });
  });
}

// Two tools may time one instruction differently. A published test may chain its copies, and it
// times only one of the cases that m1pmu does, such as a branch that is taken.
bool tests_may_explain_throughputs(const InstructionRow& a, const InstructionRow& b) {
  const Throughput& slower =
      a.throughput->cycles > b.throughput->cycles ? *a.throughput : *b.throughput;
  const auto has_one_like = [&](const InstructionRow& row) {
    return std::ranges::any_of(row.other_throughputs, [&](const Throughput& other) {
      return likeness_of_figures(other.cycles, slower.cycles) == Likeness::Same;
    });
  };
  return copies_are_chained(*slower.test) || has_one_like(&slower == &*a.throughput ? b : a);
}

Likeness likeness_of_throughputs(const InstructionRow& a, const InstructionRow& b,
                                 TestAuthors authors) {
  if (!a.throughput || !b.throughput) return Likeness::Absent;
  const Likeness all =
      std::max(likeness_of_figures(a.throughput->cycles, b.throughput->cycles),
               likeness_of_timings(throughputs_by_values(a), throughputs_by_values(b)));
  const bool is_doubtful = authors == TestAuthors::Different && all == Likeness::Differs &&
                           tests_may_explain_throughputs(a, b);
  return is_doubtful ? Likeness::Open : all;
}

Likeness likeness_of_pipes(const std::optional<PipeUsage>& a, const std::optional<PipeUsage>& b) {
  const auto shape = [](const PipeUsage& usage) {
    std::multiset<std::pair<int, int>> uses;
    for (const PipeUse& use : usage.uses) uses.emplace(std::popcount(use.pipes), use.cycles);
    return uses;
  };
  if (!a || !b) return Likeness::Absent;
  if (shape(*a) == shape(*b)) return Likeness::Same;
  return a->doubt.empty() && b->doubt.empty() ? Likeness::Differs : Likeness::Open;
}

MatchedRow compare_rows(const InstructionRow& a, const InstructionRow& b, bool same_stage,
                        TestAuthors authors) {
  if (a.entry->failure.has_value() != b.entry->failure.has_value()) {
    // A form that failed for another reason was just not measured.
    const bool lacks = core_lacks_form(*a.entry) || core_lacks_form(*b.entry);
    return {&a, &b, {lacks ? Likeness::Differs : Likeness::Open}};
  }
  const auto of_unit = [&](std::optional<double> Uops::*unit) {
    return same_stage ? likeness_of_figures(a.uops.*unit, b.uops.*unit) : Likeness::Absent;
  };
  return {&a,
          &b,
          {Likeness::Absent, likeness_of_latencies(latencies_by_path(a), latencies_by_path(b)),
           likeness_of_throughputs(a, b, authors),
           likeness_of_figures(a.uops.retired, b.uops.retired), of_unit(&Uops::integer),
           of_unit(&Uops::memory), of_unit(&Uops::simd), likeness_of_pipes(a.pipes, b.pipes)}};
}

// If one row is paired with several, only some of those may have been timed with operands like its
// own. So a difference counts only if no other pair of the group agrees.
void doubt_partial_differences(std::span<MatchedRow> group) {
  for (std::size_t aspect = 0; aspect < kAspectCount; ++aspect) {
    const auto agrees = [&](const MatchedRow& row) {
      return row.likeness.at(aspect) == Likeness::Same;
    };
    if (std::ranges::none_of(group, agrees)) continue;
    for (MatchedRow& row : group) {
      row.likeness.at(aspect) = std::min(row.likeness.at(aspect), Likeness::Open);
    }
  }
}

std::vector<Aspect> changed_aspects(const MatchedRow& row) {
  if (row.likeness.front() != Likeness::Absent) return {Aspect::Runs};
  std::vector<Aspect> aspects;
  for (std::size_t aspect = 0; aspect < kAspectCount; ++aspect) {
    if (row.likeness.at(aspect) > Likeness::Open) aspects.push_back(static_cast<Aspect>(aspect));
  }
  return aspects;
}

}  // namespace

TableDiff diff_tables(const InstructionTable& a, const InstructionTable& b, TestAuthors authors) {
  const auto counts_units = [](const UopEvents& events) {
    return events.integer || events.memory || events.simd;
  };
  TableDiff diff{.other_uop_stage = a.uop_events.stage != b.uop_events.stage &&
                                    counts_units(a.uop_events) && counts_units(b.uop_events)};
  std::set<const InstructionRow*> paired;
  for (const RowGroup& group : match_rows(a, b, authors)) {
    for (const RowPair& pair : group) {
      diff.matched.push_back(compare_rows(*pair.a, *pair.b, !diff.other_uop_stage, authors));
      paired.insert({pair.a, pair.b});
    }
    doubt_partial_differences(std::span(diff.matched).last(group.size()));
  }
  std::ranges::stable_sort(diff.matched, std::less(), &MatchedRow::a);
  diff.compared = diff.matched.size();
  for (const MatchedRow& row : diff.matched) {
    std::vector<Aspect> aspects = changed_aspects(row);
    if (!aspects.empty()) diff.changed.push_back({row.a, row.b, std::move(aspects)});
  }
  for (const auto& [table, names] : {std::pair{&a, &diff.only_in_a}, {&b, &diff.only_in_b}}) {
    for (const InstructionRow& row : table->rows) {
      if (!paired.contains(&row)) names->push_back(row.entry->name);
    }
  }
  return diff;
}

}  // namespace m1pmu

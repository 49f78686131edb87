#include "analysis/instructions/table_diff.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/rates/thresholds.h"
#include "base/text.h"

namespace m1pmu {
namespace {

bool figures_differ(std::optional<double> a, std::optional<double> b) {
  if (!a || !b) return false;
  const double gap = std::abs(*a - *b);
  return gap >= 1 || gap > std::max(0.01, kTimingTolerance * std::max(*a, *b));
}

// What a test times, whatever registers it names. A bound and an exact figure are not the same.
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

bool any_differs(const LeastCycles& a, const LeastCycles& b) {
  return std::ranges::any_of(a, [&](const auto& one) {
    return b.contains(one.first) && figures_differ(one.second, b.at(one.first));
  });
}

bool exceeds_a_bound(const LeastCycles& figures, const LeastCycles& bounds) {
  return std::ranges::any_of(figures, [&](const auto& one) {
    Timed bound = one.first;
    if (std::exchange(std::get<2>(bound), true) || !bounds.contains(bound)) return false;
    return one.second > bounds.at(bound) && figures_differ(one.second, bounds.at(bound));
  });
}

bool latencies_differ(const LeastCycles& a, const LeastCycles& b) {
  return any_differs(a, b) || exceeds_a_bound(a, b) || exceeds_a_bound(b, a);
}

bool throughputs_differ(const InstructionRow& a, const InstructionRow& b) {
  return a.throughput && b.throughput &&
         (figures_differ(a.throughput->cycles, b.throughput->cycles) ||
          any_differs(throughputs_by_values(a), throughputs_by_values(b)));
}

bool pipes_differ(const std::optional<PipeUsage>& a, const std::optional<PipeUsage>& b) {
  const auto shape = [](const PipeUsage& usage) {
    std::multiset<std::pair<int, int>> uses;
    for (const PipeUse& use : usage.uses) uses.emplace(std::popcount(use.pipes), use.cycles);
    return uses;
  };
  return a && b && a->doubt.empty() && b->doubt.empty() && shape(*a) != shape(*b);
}

std::vector<Aspect> changed_aspects(const InstructionRow& a, const InstructionRow& b,
                                    bool same_stage) {
  if (a.entry->failure.has_value() != b.entry->failure.has_value()) return {Aspect::Runs};
  std::vector<Aspect> aspects;
  const auto add = [&](Aspect aspect, bool differs) {
    if (differs) aspects.push_back(aspect);
  };
  add(Aspect::Latency, latencies_differ(latencies_by_path(a), latencies_by_path(b)));
  add(Aspect::Throughput, throughputs_differ(a, b));
  add(Aspect::RetiredUops, figures_differ(a.uops.retired, b.uops.retired));
  add(Aspect::IntegerUops, same_stage && figures_differ(a.uops.integer, b.uops.integer));
  add(Aspect::MemoryUops, same_stage && figures_differ(a.uops.memory, b.uops.memory));
  add(Aspect::SimdUops, same_stage && figures_differ(a.uops.simd, b.uops.simd));
  add(Aspect::Pipes, pipes_differ(a.pipes, b.pipes));
  return aspects;
}

// Without the letter case and the spaces that a user is free to choose.
std::string instruction_key(const InstructionRow& row) {
  std::string key = to_lower(row.instruction);
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t' || c == '#'; });
  return key;
}

}  // namespace

TableDiff diff_tables(const InstructionTable& a, const InstructionTable& b) {
  const auto counts_units = [](const UopEvents& events) {
    return events.integer || events.memory || events.simd;
  };
  TableDiff diff{.other_uop_stage = a.uop_events.stage != b.uop_events.stage &&
                                    counts_units(a.uop_events) && counts_units(b.uop_events)};
  // Pages for fast and slow operands share an instruction, and only their names tell them apart.
  std::map<std::string, std::map<std::string, const InstructionRow*>> rows_of_b;
  for (const InstructionRow& row : b.rows) rows_of_b[instruction_key(row)][row.entry->name] = &row;
  std::map<std::string, std::size_t> rows_in_a;
  for (const InstructionRow& row : a.rows) ++rows_in_a[instruction_key(row)];

  std::set<const InstructionRow*> matched;
  for (const InstructionRow& row : a.rows) {
    const std::string key = instruction_key(row);
    const auto& alike = rows_of_b[key];
    const bool alone = alike.size() == 1 && rows_in_a[key] == 1;
    const auto partner = alone ? alike.begin() : alike.find(row.entry->name);
    if (partner == alike.end()) {
      diff.only_in_a.push_back(row.entry->name);
      continue;
    }
    matched.insert(partner->second);
    ++diff.compared;
    std::vector<Aspect> aspects = changed_aspects(row, *partner->second, !diff.other_uop_stage);
    if (!aspects.empty()) diff.changed.push_back({&row, partner->second, std::move(aspects)});
  }
  for (const InstructionRow& row : b.rows) {
    if (!matched.contains(&row)) diff.only_in_b.push_back(row.entry->name);
  }
  return diff;
}

}  // namespace m1pmu

#include "analysis/annotation/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace m1pmu {
namespace {

// Two lifts tie if the time that they save differs by less than this fraction of the code's time.
constexpr double kSameGain = 0.01;
// A share of the critical path up to this is too small to blame. The one mispredict that ends a
// loop would otherwise be named.
constexpr double kTrivialShare = 0.01;

std::optional<AlikeInstructions> find_culprit(const std::vector<AnnotatedInstruction>& code,
                                              CoreLimit limit) {
  const std::vector<AlikeInstructions> groups = alike_instructions(code);
  if (groups.empty() || limit == CoreLimit::Width) return std::nullopt;
  // Prefer the access that would save most if it always hit. Next, prefer instructions that use the
  // full pipes or cause the flushes. Last, go by the share of the critical path.
  return std::ranges::max(groups, {}, [&](const AlikeInstructions& group) {
    const AnnotatedInstruction& one = code[group.largest];
    const bool meets_it = limit == CoreLimit::Mispredicts
                              ? group.flushes > 0
                              : std::ranges::count(one.units, limit) != 0;
    return std::tuple(one.cycles_if_hit.has_value(), -one.cycles_if_hit.value_or(0),
                      meets_it && group.share > kTrivialShare, group.share);
  });
}

}  // namespace

std::vector<AlikeInstructions> alike_instructions(const std::vector<AnnotatedInstruction>& code) {
  std::map<std::tuple<std::string_view, std::string_view, std::optional<int>>, std::size_t> places;
  std::vector<AlikeInstructions> groups;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const AnnotatedInstruction& each = code[index];
    const std::string_view mnemonic = std::string_view(each.text).substr(0, each.text.find(' '));
    const auto [place, is_new] = places.try_emplace(
        {mnemonic, each.line ? each.file : each.symbol, each.line}, groups.size());
    AlikeInstructions& group =
        is_new ? groups.emplace_back(AlikeInstructions{.largest = index}) : groups[place->second];
    group.members.push_back(index);
    if (each.critical > code[group.largest].critical) group.largest = index;
    group.share += each.critical;
    group.misses += each.l1d_misses() + each.tlb_misses();
    group.flushes += each.mispredicts() + each.order_violations();
  }
  return groups;
}

std::vector<double> own_shares(const Annotation& annotation) {
  std::vector<double> shares(annotation.loops.size());
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.loop) shares[*each.loop] += each.critical;
  }
  return shares;
}

std::vector<double> loop_shares(const Annotation& annotation) {
  std::vector<double> shares = own_shares(annotation);
  for (std::size_t loop = shares.size(); loop-- > 0;) {
    if (const auto parent = annotation.loops[loop].parent) shares[*parent] += shares[loop];
  }
  return shares;
}

std::vector<std::size_t> hottest_loops(const Annotation& annotation) {
  const std::vector<double> shares = own_shares(annotation);
  std::vector<std::size_t> loops(shares.size());
  std::iota(loops.begin(), loops.end(), 0);
  std::ranges::stable_sort(loops, std::greater(), [&](std::size_t loop) { return shares[loop]; });
  return loops;
}

Diagnosis diagnose(const Annotation& annotation, std::optional<double> cycles, bool simulated) {
  Diagnosis found{&annotation};
  if (!simulated) {
    found.measured_cycles = cycles;
    found.is_explained =
        cycles && std::abs(annotation.cycles - *cycles) <= kLargestModelError * *cycles;
  }
  if (!found.is_explained) return found;
  found.lifts = annotation.lifts;
  std::ranges::stable_sort(found.lifts, {}, &Lift::cycles);
  for (const Lift& lift : found.lifts) {
    const bool is_best = lift.cycles <= found.lifts.front().cycles + kSameGain * annotation.cycles;
    if (is_best && is_gain(lift.cycles, annotation.cycles))
      found.limits.insert(found.limits.end(), lift.limits.begin(), lift.limits.end());
  }
  if (found.limits.empty()) return found;
  found.gain_only_together = found.lifts.front().limits.size() > 1;
  found.lifted_cycles = found.lifts.front().cycles;
  found.culprit = find_culprit(annotation.instructions, found.limits.front());
  return found;
}

}  // namespace m1pmu

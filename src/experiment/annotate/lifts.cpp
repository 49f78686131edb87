#include "experiment/annotate/lifts.h"

#include <algorithm>
#include <set>

#include "analysis/annotation/diagnosis.h"

namespace m1pmu {

Lifter::Lifter(RunTracer& tracer, const Trace& trace, double cycles)
    : tracer_(tracer), trace_(trace), cycles_(cycles) {}

Lift Lifter::lift(const std::vector<CoreLimit>& limits, std::span<const std::uint32_t> only) {
  // The tracer's fraction is of the whole run, so it applies to the cycles with the harness's
  // included. No lift changes those.
  const double with_harness = std::max(
      cycles_, static_cast<double>(trace_.cycles) / static_cast<double>(trace_.repetitions));
  const double saved = (1 - tracer_.time_without(CoreLimits(limits), only)) * with_harness;
  return {limits, std::max(cycles_ - saved, 0.0)};
}

std::vector<Lift> Lifter::lift_each() {
  const auto gains = [&](const Lift& one) { return is_gain(one.cycles, cycles_); };
  std::vector<Lift> lifts;
  lifts.reserve(trace_.limits_met.size() + 1);
  for (const CoreLimit limit : trace_.limits_met) lifts.push_back(lift({limit}));
  if (std::ranges::any_of(lifts, gains)) return lifts;

  // No single lift gains, so several limits may bind at once. Lift them all, and then put back each
  // one that the gain does not need. Pipes are candidates even if no uop waited for them, since
  // another limit may have set the same pace.
  std::set<CoreLimit> candidates(trace_.limits_met.begin(), trace_.limits_met.end());
  for (const TracedInstruction& each : trace_.instructions)
    candidates.insert(each.units.begin(), each.units.end());
  candidates.insert(CoreLimit::IntegerPipes);  // the harness's loop uses them
  const std::vector<CoreLimit> all(candidates.begin(), candidates.end());
  Lift tie = lift(all);
  if (!gains(tie)) return lifts;
  for (auto limit = all.rbegin(); limit != all.rend() && tie.limits.size() > 2; ++limit) {
    std::vector<CoreLimit> fewer = tie.limits;
    std::erase(fewer, *limit);
    if (Lift smaller = lift(fewer); gains(smaller)) tie = std::move(smaller);
  }
  lifts.push_back(std::move(tie));
  return lifts;
}

// The access that waits need not be the cause: a store that misses retires at once, and the loads
// then wait for the bandwidth that it takes. So besides the accesses with the largest share of the
// time, this tries those that miss most.
void Lifter::try_hits(std::vector<AnnotatedInstruction>& code,
                      std::span<const std::uint32_t> numbers) {
  constexpr std::size_t kTriedOfEach = 2;
  std::vector<AlikeInstructions> groups = alike_instructions(code);
  std::erase_if(groups, [](const AlikeInstructions& group) { return group.misses == 0; });
  for (const auto measure : {&AlikeInstructions::share, &AlikeInstructions::misses}) {
    std::ranges::stable_sort(groups, std::greater(), measure);
    for (const AlikeInstructions& group :
         std::span(groups).first(std::min(kTriedOfEach, groups.size()))) {
      std::optional<double>& cycles = code[group.largest].cycles_if_hit;
      if (cycles) continue;
      std::vector<std::uint32_t> only;
      only.reserve(group.members.size());
      for (const std::size_t member : group.members) only.push_back(numbers[member]);
      cycles = lift({CoreLimit::Memory}, only).cycles;
    }
  }
}

}  // namespace m1pmu

#include "sim/model/resources.h"

#include <map>

namespace m1pmu {

GroupSchedulers::GroupSchedulers(const CoreConfig& config) {
  const std::vector<PipeGroup>& groups = config.costs.groups;
  std::map<IssueUnit, PipeMask> unit_pipes;
  for (const PipeGroup& group : groups) unit_pipes[unit_of(group.pipes)] |= group.pipes;

  std::map<PipeMask, std::uint8_t> known;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const PipeMask pipes = groups[index].pipes;
    const IssueUnit unit = unit_of(pipes);
    const bool simd = unit == IssueUnit::Simd;
    const unsigned one = simd ? config.simd_pipe_scheduler : config.integer_pipe_scheduler;
    const unsigned all = simd ? config.simd_scheduler : config.integer_scheduler;
    if (unit == IssueUnit::LoadStore || pipes == unit_pipes[unit] || one >= all) continue;
    if (!known.contains(pipes)) {
      schedulers_.emplace_back(one + (all - one) * (std::popcount(pipes) - 1) /
                                         (std::popcount(unit_pipes[unit]) - 1));
      known[pipes] = schedulers_.size();
    }
    places_.at(index) = known[pipes];
  }
}

Cycle Link::reserve(Cycle cycle) {
  if (busy_.size() == 2 * kRememberedSpans) {
    busy_.erase(busy_.begin(), busy_.begin() + kRememberedSpans);
  }
  const Time asked = cycle << kFractionBits;
  auto span = busy_.end();
  while (span != busy_.begin() && (span - 1)->end >= asked) --span;
  if (span == busy_.end() || span->begin > asked) span = busy_.insert(span, {asked, asked});
  span->end += duration_;
  // If the transfer runs into later spans, merge them: the rest of it goes after those.
  auto next = span + 1;
  for (; next != busy_.end() && next->begin < span->end; ++next)
    span->end += next->end - next->begin;
  const Time start = span->end - duration_;
  busy_.erase(span + 1, next);
  return start >> kFractionBits;
}

PipeReservations::PipeReservations(const std::vector<PipeGroup>& groups) {
  std::ranges::transform(groups, group_pipes_.begin(), &PipeGroup::pipes);
}

void PipeReservations::give_back(const UopCost& cost, Cycle cycle) {
  Taken& taken = cycles_[cycle % kHorizon];
  for (PipeMask left = cost.pipes & taken.pipes; left != 0; left &= left - 1) {
    if (groups_on_[cycle % kHorizon][std::countr_zero(left)] == cost.group) {
      taken.pipes &= ~(left & -left);
      taken.settled = 0;
      return;
    }
  }
}

bool PipeReservations::make_room(PipeMask pipes, Cycle cycle) {
  PipeMask seen = cycles_[cycle % kHorizon].settled;
  if (vacate(pipes, cycle, seen)) return true;
  cycles_[cycle % kHorizon].settled = seen;
  return false;
}

// Frees one of these pipes by moving its uop to another, which may have to be freed in turn. That
// is the augmenting path of a bipartite matching.
bool PipeReservations::vacate(PipeMask pipes, Cycle cycle, PipeMask& seen) {
  Taken& taken = cycles_[cycle % kHorizon];
  PipeMask left = pipes & ~seen;
  for (seen |= pipes; left != 0; left &= left - 1) {
    const std::uint8_t group = groups_on_[cycle % kHorizon][std::countr_zero(left)];
    const PipeMask others = group_pipes_[group];
    if ((others & ~seen) == 0) continue;
    if ((others & ~taken.pipes) != 0 || vacate(others, cycle, seen)) {
      place(group, others, cycle);
      taken.pipes &= ~(left & -left);
      return true;
    }
  }
  return false;
}

}  // namespace m1pmu

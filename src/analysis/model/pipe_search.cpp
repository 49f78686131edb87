#include "analysis/model/pipe_search.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "model/cracking.h"

namespace m1pmu {
namespace {

using PipeGroups = std::vector<PipeGroup>;

// Trials that have the same Demand. Their misfit is cached, since a search over layouts of pipes
// produces only a few different estimates.
class SharedDemand {
 public:
  void add(const Trial& trial) { trials_.push_back(&trial); }

  double misfit(double estimate) {
    const auto [known, is_new] = misfits_.try_emplace(estimate, 0);
    if (is_new) {
      for (const Trial* trial : trials_) known->second += trial->misfit(estimate);
    }
    return known->second;
  }

 private:
  std::vector<const Trial*> trials_;
  std::map<double, double> misfits_;
};
using Demands = std::map<Demand, SharedDemand>;

Demands demands_of(const Ballot& ballot, const Ballot::Voters& voters, const CoreConfig& core) {
  Demands demands;
  for (const std::size_t index : voters) {
    const Trial& trial = ballot.trial(index);
    if (trial.tests_pipes()) demands[demand_of(trial, core)].add(trial);
  }
  return demands;
}

// The votes against a layout of pipes. It returns early once the sum reaches `enough`.
double misfit_on(Demands& demands, const PipeGroups& groups,
                 double enough = std::numeric_limits<double>::infinity()) {
  double sum = 0;
  for (auto& [demand, shared] : demands) {
    sum += shared.misfit(demand.on(groups));
    if (sum >= enough) break;
  }
  return sum;
}

// A bit for each group that has the pipe.
std::uint64_t users_of(PipeMask pipe, const PipeGroups& groups) {
  std::uint64_t users = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if ((groups[index].pipes & pipe) != 0) users |= std::uint64_t{1} << index;
  }
  return users;
}

// Every non-empty set of a unit's pipes, without equivalent ones. Pipes that belong to the same
// groups are interchangeable, so only the first n of them are tried.
std::vector<PipeMask> distinct_sets(IssueUnit unit, const PipeGroups& groups) {
  std::map<std::uint64_t, std::vector<PipeMask>> alike;
  for (unsigned index = 0; index < most_pipes(unit); ++index) {
    alike[users_of(pipe_of(unit, index), groups)].push_back(pipe_of(unit, index));
  }
  std::vector<PipeMask> sets = {0};
  for (const auto& [users, pipes] : alike) {
    const std::size_t without = sets.size();
    for (std::size_t index = 0; index < without * pipes.size(); ++index) {
      sets.push_back(sets[index] | pipes[index / without]);
    }
  }
  sets.erase(sets.begin());
  return sets;
}

// A penalty for moving a group from the pipes `was` to `pipes`, which grows with the change in its
// size and in its overlaps with other groups. It is far less than one vote, and only breaks ties.
double strangeness(PipeMask pipes, PipeMask was, const PipeGroups& groups, const PipeGroups& old) {
  constexpr double kPrice = 0.004;
  int sum = std::abs(std::popcount(pipes) - std::popcount(was));
  for (std::size_t index = 0; index < std::min(groups.size(), old.size()); ++index) {
    const PipeMask other = groups[index].pipes;
    const PipeMask other_was = old[index].pipes;
    if (other == 0) continue;
    if ((was & ~other_was) == 0) sum += 4 * std::popcount(pipes & ~other);
    if ((other_was & ~was) == 0) sum += 4 * std::popcount(other & ~pipes);
    sum += std::abs(std::popcount(pipes & other) - std::popcount(was & other_was));
  }
  return kPrice * sum;
}

// A beam search. The groups are placed one by one, the widest first, and each is judged by the
// trials that use only it and groups already placed. Two placements can fit equally now and differ
// for a later group, so the best few layouts are kept.
PipeGroups placed_anew(IssueUnit unit, const PipeGroups& old, const Demands& demands) {
  constexpr std::size_t kLayoutsKept = 24;
  std::vector<std::size_t> order;
  std::multimap<double, PipeGroups> layouts = {{0, old}};
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (unit_of(old[index].pipes) != unit) continue;
    order.push_back(index);
    layouts.begin()->second[index].pipes = 0;
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t index) { return std::popcount(old[index].pipes); });
  for (const std::size_t group : order) {
    Demands judges;
    const PipeGroups& so_far = layouts.begin()->second;
    for (const auto& each : demands) {
      std::vector<std::size_t> open;
      for (const auto& work : each.first.cycles) {
        if (so_far[work.first].pipes == 0) open.push_back(work.first);
      }
      if (open == std::vector{group}) judges.insert(each);
    }
    std::multimap<double, PipeGroups> next;
    for (auto& [cost, layout] : layouts) {
      for (const PipeMask pipes : distinct_sets(unit, layout)) {
        const double worst = next.size() < kLayoutsKept ? std::numeric_limits<double>::infinity()
                                                        : next.rbegin()->first;
        layout[group].pipes = 0;
        double sum = cost + strangeness(pipes, old[group].pipes, layout, old);
        layout[group].pipes = pipes;
        if (sum < worst) sum += misfit_on(judges, layout, worst - sum);
        if (sum >= worst) continue;
        next.emplace(sum, layout);
        if (next.size() > kLayoutsKept) next.erase(std::prev(next.end()));
      }
    }
    layouts = std::move(next);
  }
  return layouts.begin()->second;
}

Ballot::Voters pipe_tests(const Ballot& ballot, Ballot::Voters voters) {
  std::erase_if(voters, [&](std::size_t index) { return !ballot.trial(index).tests_pipes(); });
  return voters;
}

// The throughput tests and mixes with a uop whose pipes come from this row, and not from a narrower
// one.
Ballot::Voters voters_on_pipes_of(const Ballot& ballot, const Selector& selector) {
  std::vector<Selector> overriding;
  for (const auto& [other, row] : ballot.core().costs.rows) {
    if (row.pipes && other.uop_class == selector.uop_class && selector < other) {
      overriding.push_back(other);
    }
  }
  return pipe_tests(ballot, ballot.voters([&](std::size_t index) {
    return std::ranges::any_of(ballot.selectors(index), [&](const Selector& uop) {
      return selector.matches(uop) && std::ranges::none_of(overriding, [&](const Selector& each) {
               return each.matches(uop);
             });
    });
  }));
}

void regroup(Ballot& ballot, const Selector& selector) {
  const CostTable& costs = ballot.core().costs;
  const ClassCost cost = costs.of(selector);
  if (cost.uop.pipes == 0 || cost.alone != 0 || cost.ordering.interval != 0) return;
  const Ballot::Voters voters = voters_on_pipes_of(ballot, selector);
  double votes = 0;
  double now = 0;
  bool mixed = false;
  for (const std::size_t index : voters) {
    votes += ballot.trial(index).votes();
    now += ballot.misfit(index);
    mixed = mixed || ballot.trial(index).kind == TrialKind::Mix;
  }
  // A class is moved only if it has mixes, since throughput alone cannot tell sets of one size
  // apart, and only if this fraction of its votes is against its present pipes.
  constexpr double kDissent = 0.1;
  if (!mixed || now < std::max(kLeastGain, kDissent * votes) ||
      costs.groups.size() == kMostPipeGroups) {
    return;
  }

  CoreConfig other = ballot.core();
  CostRow& row = other.costs.rows[selector];
  row.pipes = to_string(selector);
  std::ranges::replace(*row.pipes, ':', '_');
  while (std::ranges::count(costs.groups, row.pipes, &PipeGroup::name) != 0) *row.pipes += "_own";
  PipeGroups& groups = other.costs.groups;
  groups.push_back({*row.pipes, cost.uop.pipes});
  constexpr double kPriceOfNewGroup = 0.3;
  constexpr double kPriceOfBusy = 0.1;
  double least = now - kLeastGain;
  std::optional<std::pair<PipeMask, unsigned>> best;
  for (const unsigned busy : std::set<unsigned>{cost.uop.busy, 1, 2, 3, 4}) {
    row.busy = busy;
    groups.back().pipes = cost.uop.pipes;
    Demands demands = demands_of(ballot, voters, other);
    for (const PipeMask pipes : distinct_sets(cost.uop.unit, costs.groups)) {
      // Do not raise both the number of pipes and `busy`: together they could fit nearly any time.
      if (busy > cost.uop.busy && std::popcount(pipes) > std::popcount(cost.uop.pipes)) continue;
      groups.back().pipes = pipes;
      const bool known = std::ranges::count(costs.groups, pipes, &PipeGroup::pipes) != 0;
      double sum = strangeness(pipes, cost.uop.pipes, costs.groups, costs.groups) +
                   (known ? 0 : kPriceOfNewGroup) + (busy == cost.uop.busy ? 0 : kPriceOfBusy);
      if (sum < least) sum += misfit_on(demands, groups, least - sum);
      if (sum >= least) continue;
      least = sum;
      best = {pipes, busy};
    }
  }
  if (!best) return;

  row.busy = best->second == cost.uop.busy ? costs.rows.at(selector).busy : best->second;
  groups.back().pipes = best->first;
  const std::string& was = costs.groups[cost.uop.group].name;
  const bool leaves_it_empty = std::ranges::none_of(
      other.costs.rows, [&](const auto& each) { return each.second.pipes == was; });
  if (leaves_it_empty) groups[cost.uop.group].pipes = best->first;
  const auto same = groups[cost.uop.group].pipes == best->first
                        ? groups.begin() + cost.uop.group
                        : std::ranges::find(groups, best->first, &PipeGroup::pipes);
  row.pipes = same->name;
  if (same + 1 != groups.end()) groups.pop_back();
  const Ballot::Voters affected = ballot.voters(selector);
  if (ballot.gain(other, affected, 0) > kLeastGain) ballot.adopt(std::move(other), affected);
}

Ballot::Voters all_pipe_tests(const Ballot& ballot) {
  return ballot.voters([&](std::size_t index) { return ballot.trial(index).tests_pipes(); });
}

}  // namespace

void fit_groups(Ballot& ballot, std::size_t most_uops) {
  CoreConfig core = ballot.core();
  Ballot::Voters voters = all_pipe_tests(ballot);
  std::erase_if(voters, [&](std::size_t index) {
    return std::ranges::any_of(ballot.trial(index).instructions, [&](const Instruction& each) {
      return crack(core.costs, each).uops.size() > most_uops;
    });
  });
  Demands demands = demands_of(ballot, voters, core);
  PipeGroups& groups = core.costs.groups;
  bool changed = false;
  for (const IssueUnit unit : {IssueUnit::Simd, IssueUnit::LoadStore, IssueUnit::Integer}) {
    const PipeGroups placed = placed_anew(unit, groups, demands);
    if (misfit_on(demands, groups) - misfit_on(demands, placed) <= kLeastGain) continue;
    groups = placed;
    changed = true;
  }
  if (changed) ballot.adopt(std::move(core));
}

void regroup_classes(Ballot& ballot) {
  const std::map<Selector, CostRow> rows = ballot.core().costs.rows;
  for (const UopClass uop_class : wholes_before_parts(ballot.core().costs)) {
    for (const auto& [selector, row] : rows) {
      if (selector.uop_class == uop_class && row.pipes) regroup(ballot, selector);
    }
  }
}

void renumber_like(PipeGroups& groups, const PipeGroups& like) {
  PipeGroups renumbered = groups;
  for (PipeGroup& group : renumbered) group.pipes = 0;
  for (const IssueUnit unit : {IssueUnit::Integer, IssueUnit::LoadStore, IssueUnit::Simd}) {
    std::vector<std::uint64_t> left;
    for (unsigned index = 0; index < most_pipes(unit); ++index) {
      left.push_back(users_of(pipe_of(unit, index), groups));
    }
    std::erase(left, 0);
    // Greedily give each pipe the number whose groups in `like` differ least from its own.
    std::vector<unsigned> numbers(left.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    while (!left.empty()) {
      std::tuple<int, std::size_t, std::size_t> best = {kMostPipeGroups + 1, 0, 0};
      for (std::size_t number = 0; number < numbers.size(); ++number) {
        const std::uint64_t wanted = users_of(pipe_of(unit, numbers[number]), like);
        for (std::size_t pipe = 0; pipe < left.size(); ++pipe) {
          best = std::min(best, {std::popcount(wanted ^ left[pipe]), number, pipe});
        }
      }
      const auto [distance, number, pipe] = best;
      for (std::size_t index = 0; index < groups.size(); ++index) {
        if ((left[pipe] >> index & 1) != 0)
          renumbered[index].pipes |= pipe_of(unit, numbers[number]);
      }
      left.erase(left.begin() + static_cast<std::ptrdiff_t>(pipe));
      numbers.erase(numbers.begin() + static_cast<std::ptrdiff_t>(number));
    }
  }
  groups = std::move(renumbered);
}

std::vector<PipeEvidence> evidence_for_groups(const Ballot& ballot) {
  const PipeGroups& groups = ballot.core().costs.groups;
  std::vector<Demands> users(groups.size());
  std::vector<bool> mixed(groups.size());
  for (const std::size_t index : all_pipe_tests(ballot)) {
    const Trial& trial = ballot.trial(index);
    const Demand demand = demand_of(trial, ballot.core());
    for (const auto& work : demand.cycles) {
      users[work.first][demand].add(trial);
      if (trial.kind == TrialKind::Mix && !ballot.misses(index)) mixed[work.first] = true;
    }
  }
  std::vector<PipeEvidence> evidence;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const PipeMask pipes = groups[index].pipes;
    const double enough = misfit_on(users[index], groups) + kLeastGain;
    PipeGroups other = groups;
    const bool counted =
        std::ranges::all_of(distinct_sets(unit_of(pipes), groups), [&](PipeMask set) {
          other[index].pipes = set;
          return std::popcount(set) == std::popcount(pipes) ||
                 misfit_on(users[index], other, enough) >= enough;
        });
    evidence.push_back(!counted       ? PipeEvidence::None
                       : mixed[index] ? PipeEvidence::NumberAndPlace
                                      : PipeEvidence::Number);
  }
  return evidence;
}

}  // namespace m1pmu

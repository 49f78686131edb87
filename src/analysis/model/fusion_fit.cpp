#include "analysis/model/fusion_fit.h"

#include <algorithm>
#include <map>

#include "model/cracking.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

// A pair of instructions whose test decided whether it fuses.
struct SeenPair {
  Selector first;
  Selector second;
  Dependence link;
  bool fused;

  bool is_among(const std::vector<Follower>& followers) const {
    return std::ranges::any_of(followers,
                               [&](const Follower& each) { return each.matches(second, link); });
  }
};

std::vector<SeenPair> seen_pairs(const FusionTable& table) {
  std::vector<SeenPair> pairs;
  for (const FusionRow& row : table.pairs) {
    if (!row.holds) continue;
    const Instruction first = decode(row.subject().code.front());
    const Instruction second = decode(row.subject().code.back());
    if (first.kind == Kind::Unknown || second.kind == Kind::Unknown) continue;
    pairs.push_back({selector_of(first), selector_of(second), link_of(first, second), *row.holds});
  }
  // Loosest dependence first, because a rule for a loose dependence also covers the tighter ones.
  std::ranges::stable_sort(pairs, std::greater(), &SeenPair::link);
  return pairs;
}

// The traits that are known to decide, on some core, whether a pair fuses.
Traits fusion_traits() {
  return parse_selector(
             "add:flags:shifted:extended:eor:encrypt:decrypt:jump:on_flags:on_zero:on_bit:call")
      ->traits;
}

Selector with_only(Traits traits, const Selector& selector) {
  return {selector.uop_class, selector.traits & traits};
}

// Sets `fuses` for each first instruction, using only `traits` to tell instructions apart. A row
// also applies to narrower selectors. Those come later in the map, so they see its new value.
void fit_followers(const std::vector<SeenPair>& pairs, Traits traits, CostTable& costs) {
  std::map<Selector, std::vector<SeenPair>> by_first;
  for (const SeenPair& pair : pairs) by_first[with_only(traits, pair.first)].push_back(pair);
  for (const auto& [first, group] : by_first) {
    const std::vector<SeenPair>& seen = group;
    const auto contradicted = [&](const Follower& follower) {
      return std::ranges::any_of(seen, [&](const SeenPair& pair) {
        return !pair.fused && follower.matches(pair.second, pair.link);
      });
    };
    const std::vector<Follower> before = costs.of(first).fuses;
    std::vector<Follower> followers = before;
    std::erase_if(followers, contradicted);
    for (const SeenPair& pair : seen) {
      const Follower wanted{with_only(traits, pair.second), pair.link};
      if (!pair.fused || pair.is_among(followers) || contradicted(wanted)) continue;
      std::erase_if(followers,
                    [&](const Follower& each) { return wanted.matches(each.selector, each.link); });
      followers.push_back(wanted);
    }
    if (followers != before) costs.rows[first].fuses = std::move(followers);
  }
}

// The selector of the last matching row that sets `field`, or else that of the bare class.
template <typename Field>
Selector deciding_row(const CostTable& costs, const Selector& instruction, Field field) {
  Selector deciding{instruction.uop_class};
  for (const auto& [selector, row] : costs.rows) {
    if (selector.matches(instruction) && row.*field) deciding = selector;
  }
  return deciding;
}

// For each cost row of moves, nops and jumps, whether every tested instruction was eliminated.
std::map<Selector, bool> seen_removals(const FusionTable& table, const CostTable& costs) {
  using enum Operation;
  std::map<Selector, bool> removed;
  for (const FusionRow& row : table.singles) {
    const Instruction instruction = decode(row.subject().code.front());
    constexpr std::array kMoves = {Move, MoveImmediate, Address, VectorMove, VectorZero, Nop};
    const bool moves = std::ranges::count(kMoves, instruction.operation) != 0;
    if (!row.holds || !(moves || instruction.branch == BranchKind::Jump)) continue;
    const Selector deciding = deciding_row(costs, selector_of(instruction), &CostRow::pipes);
    removed.try_emplace(deciding, true).first->second &= *row.holds;
  }
  return removed;
}

}  // namespace

void fit_fusion(const FusionTable& table, CostTable& costs) {
  // Try rules with the usual traits first. The second round uses all traits, and so only adds rules
  // for verdicts that the first could not reproduce.
  for (const Traits traits : {fusion_traits(), ~Traits{0}}) {
    fit_followers(seen_pairs(table), traits, costs);
  }
  for (const auto& [selector, removed] : seen_removals(table, costs)) {
    std::optional<std::string>& pipes = costs.rows[selector].pipes;
    if (removed) {
      pipes = kNoPipes;
    } else if (pipes == kNoPipes) {
      // The instruction was eliminated on the base core and is not here. Start it on the pipes of a
      // similar instruction; the fit to the instruction table may move it.
      const Kind kind = kind_of(static_cast<Operation>(selector.uop_class));
      const Operation like = kind == Kind::Simd     ? Operation::VectorLogic
                             : kind == Kind::Branch ? Operation::Branch
                                                    : Operation::Logic;
      pipes = costs.rows[{class_of(like)}].pipes;
    }
  }
}

void state_fusion(const FusionTable& table, const CostTable& costs, const Origin& measured,
                  const Origin& guessed, CoreModel& model) {
  std::map<Selector, std::vector<SeenPair>> by_row;
  for (const auto& [selector, row] : costs.rows) {
    if (row.fuses) by_row[selector];
  }
  for (const SeenPair& pair : seen_pairs(table)) {
    by_row[deciding_row(costs, pair.first, &CostRow::fuses)].push_back(pair);
  }
  for (const auto& [selector, group] : by_row) {
    const std::vector<SeenPair>& seen = group;
    const std::vector<Follower> followers = costs.of(selector).fuses;
    const auto agrees = [&](const SeenPair& pair) {
      return pair.is_among(followers) == pair.fused;
    };
    const auto was_seen = [&](const Follower& follower) {
      return std::ranges::any_of(
          seen, [&](const SeenPair& pair) { return follower.matches(pair.second, pair.link); });
    };
    const bool shown = !seen.empty() && std::ranges::all_of(seen, agrees) &&
                       std::ranges::all_of(followers, was_seen);
    Figure figure{to_string(selector), "fuses", to_string(followers), shown ? measured : guessed};
    const Figure* known = model.find(figure.subject, figure.key);
    if (shown || known == nullptr || known->value != figure.value) model.set(std::move(figure));
  }
  for (const auto& [selector, removed] : seen_removals(table, costs)) {
    if (!removed || costs.of(selector).uop.pipes != 0) continue;
    model.set({to_string(selector), "pipes", std::string(kNoPipes), measured});
  }
}

std::vector<std::string> unexplained_fusion(const FusionTable& table, const CostTable& costs) {
  std::vector<std::string> names;
  for (const std::vector<FusionRow>* rows : {&table.pairs, &table.singles}) {
    for (const FusionRow& row : *rows) {
      if (!row.holds) continue;
      const Cracked first = crack(costs, decode(row.subject().code.front()));
      const bool holds = rows == &table.singles
                             ? first.uops.empty()
                             : issue_as_one(first, crack(costs, decode(row.subject().code.back())));
      if (holds != *row.holds) names.push_back(row.entry->name);
    }
  }
  return names;
}

}  // namespace m1pmu

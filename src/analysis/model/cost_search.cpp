#include "analysis/model/cost_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include "model/ranges.h"

namespace m1pmu {
namespace {

constexpr auto kFittedKeys = std::to_array<CostKey>({
    {"latency", &CostRow::latency, TrialKind::Latency, 1, kLongestUop},
    {"accumulator_lead", &CostRow::accumulator_lead, TrialKind::Latency, 0, kLongestUop},
    {"alone", &CostRow::alone, TrialKind::Throughput, 0, kLongestUop},
    {"interval", &CostRow::interval, TrialKind::Throughput, 0, kLongestUop},
    {"same_address_interval", &CostRow::same_address_interval, TrialKind::Throughput, 0,
     kLongestUop},
    {"busy", &CostRow::busy, TrialKind::Throughput, 1, kLongestUop},
    {"uops", &CostRow::uops, TrialKind::RetiredUops, 1, 16},
    {"issues", &CostRow::issues, TrialKind::IssuedUops, 1, 8},
});
constexpr const CostKey* kBusyKey = &kFittedKeys[5];

// A proposed change to one field of one cost row. A change to `busy` may also move the row to
// another group of pipes.
struct CostChange {
  Selector selector;
  const CostKey* key = nullptr;
  unsigned value = 0;
  std::string pipes;

  bool operator<(const CostChange& other) const {
    return std::tie(pipes, selector, key, value) <
           std::tie(other.pipes, other.selector, other.key, other.value);
  }

  void apply(CostTable& costs) const {
    const bool differs = key->value(costs, selector) != value;
    CostRow& row = costs.rows[selector];
    if (differs || pipes.empty()) row.*key->field = value;
    if (!pipes.empty()) row.pipes = pipes;
  }

  [[nodiscard]] bool adds_figure(const CostTable& costs) const {
    const auto row = costs.rows.find(selector);
    if (row == costs.rows.end()) return true;
    return pipes.empty() ? !(row->second.*key->field) : !row->second.pipes;
  }

  // Whether it would split the class by a trait that none of its rows uses yet. That takes the
  // evidence of two forms.
  [[nodiscard]] bool adds_trait(const CostTable& costs) const {
    Traits known = 0;
    for (const auto& [other, row] : costs.rows) known |= other.matches(selector) ? other.traits : 0;
    return known != selector.traits;
  }
};

class ClassSearch {
 public:
  // Only the trials for which `heard` is true propose changes and vote on them.
  ClassSearch(Ballot& ballot, UopClass uop_class, const std::function<bool(std::size_t)>& heard)
      : ballot_(ballot),
        class_(uop_class),
        all_(ballot.voters({uop_class})),
        other_(ballot.core()) {
    std::ranges::copy_if(all_, std::back_inserter(heard_), heard);
  }

  bool run() {
    constexpr int kMostChanges = 40;
    int changes = 0;
    for (; changes < kMostChanges; ++changes) {
      const std::optional<CostChange> best = best_change();
      if (!best) break;
      best->apply(other_.costs);
      ballot_.adopt(other_, all_);
    }
    return changes != 0;
  }

 private:
  // Calls `ask` with the change applied to other_, and then undoes it. That is faster than copying
  // the core.
  template <typename Question>
  auto with(const CostChange& change, const Question& ask) {
    change.apply(other_.costs);
    const auto answer = ask();
    const auto& rows = ballot_.core().costs.rows;
    if (const auto row = rows.find(change.selector); row != rows.end()) {
      other_.costs.rows[change.selector] = row->second;
    } else {
      other_.costs.rows.erase(change.selector);
    }
    return answer;
  }

  // Changes that might explain a reading. Each is checked later, so a wrong guess costs only time.
  std::vector<CostChange> guesses(std::size_t index, const Selector& uop, double read) const {
    const Trial& trial = ballot_.trial(index);
    const CostTable& costs = ballot_.core().costs;
    const ClassCost cost = costs.of(uop);
    const double each = read / trial.copies;
    const double excess = each - ballot_.estimate_of(index) / trial.copies;
    std::vector<CostChange> found;
    const auto guess = [&](const CostKey& key, double value, std::string_view pipes = "") {
      if (std::round(value) < key.least || std::round(value) > key.most) return;
      found.push_back({uop, &key, static_cast<unsigned>(std::lround(value)), std::string(pipes)});
    };
    for (const CostKey& key : kFittedKeys) {
      if (key.shown_by != trial.kind) continue;
      const double now = key.value(costs, uop);
      // Throughput cannot tell `alone` or an `interval` from a busy pipe. So those are changed only
      // for a class that already has them, and `busy` only for a class that does not.
      const bool is_wait = key.shown_by == TrialKind::Throughput && &key != kBusyKey;
      if (is_wait && now == 0) continue;
      if (&key == kBusyKey && (cost.alone != 0 || cost.ordering.interval != 0)) continue;
      for (const double value : {now + excess, now - excess, each, now * each / (each - excess)}) {
        if (std::round(value) != now && (!is_wait || value >= 1)) guess(key, value);
      }
    }
    const bool removable = can_be_removed(class_);
    if (removable && cost.uop.pipes != 0) guess(*kBusyKey, cost.uop.busy, kNoPipes);
    if (!trial.tests_pipes() || (cost.uop.pipes == 0 && !removable)) return found;
    if (cost.alone != 0 || cost.ordering.interval != 0) return found;
    const bool vector = class_ >= class_of(Operation::VectorMove);
    const IssueUnit unit =
        cost.uop.pipes != 0 ? cost.uop.unit : (vector ? IssueUnit::Simd : IssueUnit::Integer);
    for (const PipeGroup& group : costs.groups) {
      if (unit_of(group.pipes) != unit || group.pipes == cost.uop.pipes) continue;
      guess(*kBusyKey, cost.uop.busy, group.name);
    }
    return found;
  }

  // The rows that a change could be made in: each that matches the uop, and each of those narrowed
  // by one more of the uop's traits.
  std::set<Selector> rows_for(const Selector& uop) const {
    std::set<Selector> found;
    for (const auto& [selector, row] : ballot_.core().costs.rows) {
      if (!selector.matches(uop)) continue;
      found.insert(selector);
      for (Traits left = uop.traits; left != 0; left &= left - 1) {
        found.insert({class_, selector.traits | (left & -left)});
      }
    }
    return found;
  }

  // Each change that would explain a reading which the core gets wrong, with the forms that it
  // explains.
  std::map<CostChange, std::set<std::size_t>> proposals() {
    std::map<CostChange, std::set<std::size_t>> forms;
    for (const std::size_t index : heard_) {
      const Trial& trial = ballot_.trial(index);
      std::vector<TestReading> missed = trial.readings;
      std::erase_if(missed,
                    [&](auto& each) { return each.agrees_with(ballot_.estimate_of(index)); });
      if (missed.empty()) continue;
      std::ranges::sort(missed, {}, &TestReading::value);
      for (const Selector& uop : ballot_.selectors(index)) {
        if (uop.uop_class != class_) continue;
        const std::vector<CostChange> guessed =
            guesses(index, uop, missed[missed.size() / 2].value);
        for (CostChange change : std::set(guessed.begin(), guessed.end())) {
          const double changed = with(change, [&] { return estimate_for(trial, other_); });
          std::set<std::size_t> explained;
          for (const TestReading& reading : missed) {
            if (reading.agrees_with(changed)) explained.insert(reading.form);
          }
          if (explained.empty()) continue;
          for (const Selector& selector : rows_for(uop)) {
            change.selector = selector;
            forms[change].insert(explained.begin(), explained.end());
          }
        }
      }
    }
    return forms;
  }

  std::optional<CostChange> best_change() {
    // A new figure costs this many votes for each trait of its row, so the simpler of two equally
    // good changes wins.
    constexpr double kPriceOfNewFigure = 0.1;
    std::optional<CostChange> best;
    double most = kLeastGain;
    for (const auto& proposal : proposals()) {
      const CostChange& change = proposal.first;
      const CostTable& costs = ballot_.core().costs;
      if (change.adds_trait(costs) && proposal.second.size() < 2) continue;
      const double price =
          change.adds_figure(costs) ? kPriceOfNewFigure * std::popcount(change.selector.traits) : 0;
      Ballot::Voters voters;
      std::ranges::copy_if(heard_, std::back_inserter(voters), [&](std::size_t index) {
        return std::ranges::any_of(ballot_.selectors(index), [&](const Selector& uop) {
          return change.selector.matches(uop);
        });
      });
      const double gain = with(change, [&] { return ballot_.gain(other_, voters, most + price); });
      if (gain - price <= most + 1e-6) continue;
      most = gain - price;
      best = change;
    }
    return best;
  }

  Ballot& ballot_;
  UopClass class_;
  Ballot::Voters all_;
  Ballot::Voters heard_;
  CoreConfig other_;
};

// Tries `edit` with each number below `count`, and adopts the first that gains the most votes.
void adopt_best_edit(Ballot& ballot, const Ballot::Voters& voters, unsigned count,
                     const std::function<void(CoreConfig&, unsigned)>& edit) {
  CoreConfig other = ballot.core();
  std::optional<unsigned> best;
  double most = kLeastGain;
  for (unsigned number = 0; number < count; ++number) {
    edit(other, number);
    const double gain = ballot.gain(other, voters, most);
    if (gain <= most + 1e-6) continue;
    most = gain;
    best = number;
  }
  if (!best) return;
  edit(other, *best);
  ballot.adopt(std::move(other));
}

}  // namespace

unsigned CostKey::value(const CostTable& costs, const Selector& selector) const {
  unsigned found = least;
  const auto end = costs.rows.upper_bound(selector);
  for (auto each = costs.rows.lower_bound({selector.uop_class}); each != end; ++each) {
    if (each->first.matches(selector)) found = (each->second.*field).value_or(found);
  }
  return found;
}

std::span<const CostKey> fitted_cost_keys() { return kFittedKeys; }

bool can_be_removed(UopClass uop_class) {
  using enum Operation;
  constexpr std::array kMoves = {Move,       MoveImmediate,   Address,  VectorMove,
                                 VectorZero, VectorImmediate, FloatMove};
  return std::ranges::find(kMoves, uop_class, class_of) != kMoves.end();
}

void fit_width(Ballot& ballot) {
  constexpr unsigned kWidest = 32;
  const auto is_throughput = [&](std::size_t index) {
    return ballot.trial(index).kind == TrialKind::Throughput;
  };
  Ballot::Voters voters = ballot.voters({class_of(Operation::Nop)});
  std::erase_if(voters, std::not_fn(is_throughput));
  if (voters.empty()) {
    // With no test of nops, use code that needs no pipe, and code that ran faster than the current
    // width allows.
    voters = ballot.voters([&](std::size_t index) {
      const Trial& trial = ballot.trial(index);
      const auto instructions = static_cast<double>(trial.code.size());
      return is_throughput(index) &&
             (demand_of(trial, ballot.core()).cycles.empty() ||
              trial.readings.front().value * ballot.core().width < instructions);
    });
  }
  adopt_best_edit(ballot, voters, kWidest,
                  [](CoreConfig& core, unsigned number) { core.width = number + 1; });
}

void fit_divider(Ballot& ballot) {
  constexpr unsigned kBits = 64;
  const Selector divide = {class_of(Operation::Divide)};
  Ballot::Voters voters = ballot.voters(divide);
  const auto keep = [&](const auto& wanted) {
    Ballot::Voters kept = voters;
    std::erase_if(kept, [&](std::size_t index) { return !wanted(ballot.trial(index)); });
    return kept;
  };
  const auto is_latency = [](const Trial& trial) { return trial.kind == TrialKind::Latency; };
  adopt_best_edit(
      ballot,
      keep([&](const Trial& trial) { return is_latency(trial) && trial.quotient_bits == 0; }),
      kLongestUop,
      [&](CoreConfig& core, unsigned number) { core.costs.rows[divide].latency = number + 1; });
  // A table has only two or three sizes of quotient, which several settings fit equally. The search
  // starts from the current setting, so that a tie keeps it.
  const Divider now = ballot.core().divider;
  adopt_best_edit(ballot, keep(is_latency), kBits * kBits, [&](CoreConfig& core, unsigned number) {
    core.divider.free_bits = (now.free_bits + number / kBits) % kBits;
    core.divider.bits_per_cycle = (now.bits_per_cycle - 1 + number) % kBits + 1;
  });
  const std::optional<unsigned> busy = ballot.core().costs.rows.at(divide).busy;
  adopt_best_edit(ballot,
                  keep([](const Trial& trial) { return trial.kind == TrialKind::Throughput; }),
                  kBits, [&](CoreConfig& core, unsigned number) {
                    core.divider.pipelined = number != 0;
                    core.costs.rows[divide].busy = number != 0 ? number : busy;
                  });
}

void fit_pointer_lead(Ballot& ballot) {
  constexpr unsigned kLongestLead = 16;
  Ballot::Voters chases = ballot.voters({class_of(Operation::Load)});
  std::erase_if(chases,
                [&](std::size_t index) { return ballot.trial(index).kind != TrialKind::Latency; });
  adopt_best_edit(ballot, chases, kLongestLead,
                  [](CoreConfig& core, unsigned lead) { core.pointer_lead = lead; });
}

void fit_failure_penalty(Ballot& ballot) {
  // No flush takes fewer cycles than this. A shorter time is fitted as the store's own issue
  // interval, with no penalty.
  constexpr unsigned kShortestFlush = 12;
  const Selector store = parse_selector("store:exclusive").value();
  const CostTable& costs = ballot.core().costs;
  const unsigned interval = std::max<unsigned>(costs.of(store).ordering.interval, 1);
  if (!costs.rows.contains(store)) return;
  adopt_best_edit(
      ballot, ballot.voters(store), kLongestUop, [&](CoreConfig& core, unsigned number) {
        core.failed_atomic_penalty = number < kShortestFlush ? 0 : number + 1;
        core.costs.rows[store].interval = number < kShortestFlush ? number + 1 : interval;
      });
}

void fit_plain_latencies(Ballot& ballot) {
  std::map<std::size_t, std::set<UopClass>> open;  // for each chain, its classes still to be fitted
  for (const std::size_t index : ballot.voters(
           [&](std::size_t each) { return ballot.trial(each).kind == TrialKind::Latency; })) {
    for (const Selector& uop : ballot.selectors(index)) open[index].insert(uop.uop_class);
  }
  while (true) {
    // Fit next the class that is the last unknown of the most chains. Break ties by the number of
    // chains that it is in.
    std::map<UopClass, std::pair<int, int>> counts;
    for (const auto& [index, classes] : open) {
      for (const UopClass each : classes) {
        counts[each].first += classes.size() == 1 ? 1 : 0;
        ++counts[each].second;
      }
    }
    if (counts.empty()) return;
    const UopClass next =
        std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
    for (auto& chain : open) chain.second.erase(next);
    ClassSearch(ballot, next, [&](std::size_t index) {
      return open.contains(index) && open.at(index).empty();
    }).run();
  }
}

void fit_classes(Ballot& ballot) {
  for (const UopClass uop_class : wholes_before_parts(ballot.core().costs)) {
    ClassSearch(ballot, uop_class, [](std::size_t) { return true; }).run();
  }
}

}  // namespace m1pmu

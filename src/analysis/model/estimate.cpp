#include "analysis/model/estimate.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include "model/dataflow.h"

namespace m1pmu {
namespace {

using CrackedCode = std::vector<const Cracked*>;

// The cycles that each repetition adds to the slowest dependency chain, in the steady state.
double chain_cycles_of(const CrackedCode& code, unsigned pointer_lead) {
  constexpr int kRepetitions = 2;
  Dataflow flow(pointer_lead);
  for (int each = 0; each < 2 * kRepetitions; ++each) {
    if (each == kRepetitions) flow.start_timing();
    for (const Cracked* instruction : code) flow.add(*instruction, {});
    flow.end_turn();
  }
  return flow.cycles_a_turn();
}

// The cycles of a repetition as limited by atomics and barriers, which issue in order, and by
// instructions that run with nothing else in flight.
double ordered_cycles_of(const CrackedCode& code, const CoreConfig& core) {
  std::set<unsigned> bases;
  for (const Cracked* each : code) {
    if (each->ordering.interval != 0 && each->instruction.memory) {
      bases.insert(each->instruction.memory->base.id);
    }
  }
  const bool one_address =
      bases.size() == 1 && std::ranges::none_of(code, [&](const Cracked* each) {
        return each->instruction.writes.contains(Register::x(*bases.begin()));
      });
  unsigned cycles = 0;
  for (const Cracked* each : code) {
    const Instruction& instruction = each->instruction;
    // No test has the load-exclusive that a store-exclusive needs to succeed.
    const bool fails =
        instruction.kind == Kind::Store && instruction.memory && instruction.memory->exclusive;
    cycles += std::max<unsigned>(
        {each->serial_cycles, fails ? core.failed_atomic_penalty : 0,
         one_address ? each->ordering.same_address_interval : each->ordering.interval});
  }
  return cycles;
}

double front_end_cycles_of(const CrackedCode& code, bool taken, const CoreConfig& core) {
  const unsigned width = core.width;
  unsigned slots = 0;
  unsigned taken_branches = 0;
  bool aligns = false;
  const auto finish_cycle = [&] { slots = (slots + width - 1) / width * width; };
  for (const Cracked* each : code) {
    if (each->retired_uops >= kLongInstructionUops) {
      finish_cycle();
      aligns = true;
    }
    slots += each->retired_uops;
    const Instruction& instruction = each->instruction;
    if (instruction.kind == Kind::Branch && (taken || !instruction.is_conditional_branch())) {
      ++taken_branches;
    }
  }
  if (aligns) finish_cycle();
  return std::max(static_cast<double>(slots) / width,
                  static_cast<double>(taken_branches) / core.taken_branches);
}

std::vector<Cracked> crack_trial(const Trial& trial, const CoreConfig& core) {
  std::vector<Cracked> cracked;
  cracked.reserve(trial.instructions.size());
  for (const Instruction& instruction : trial.instructions) {
    for (Uop& uop : cracked.emplace_back(crack(core.costs, instruction)).uops) {
      if (uop.role == UopRole::Divide) uop.cost = core.divider.cost(uop.cost, trial.quotient_bits);
    }
  }
  return cracked;
}

}  // namespace

double Demand::on(std::span<const PipeGroup> groups) const {
  std::array<PipeWork, 8> work;
  const std::size_t count = std::min(cycles.size(), work.size());
  for (std::size_t index = 0; index < count; ++index)
    work[index] = {groups[cycles[index].first].pipes, cycles[index].second};
  return std::max(least, busiest_pipes(std::span(work).first(count)).cycles);
}

Demand demand_of(const Trial& trial, const CoreConfig& core) {
  const std::vector<Cracked> cracked = crack_trial(trial, core);
  CrackedCode code;
  std::deque<Cracked> pairs;
  for (const std::uint16_t index : trial.code) {
    if (!code.empty() && issue_as_one(*code.back(), cracked[index])) {
      code.back() = &pairs.emplace_back(fused(*code.back(), cracked[index]));
    } else {
      code.push_back(&cracked[index]);
    }
  }
  std::map<std::uint8_t, double> work;
  double retired = 0;
  double issued = 0;
  double constants = 0;
  for (const Cracked* each : code) {
    retired += each->retired_uops;
    constants += each->uops.empty() && makes_constant(each->instruction) ? 1 : 0;
    for (const Uop& uop : each->uops) {
      work[uop.cost.group] += uop.cost.busy;
      issued += uop.issues;
    }
  }
  // The mapper can eliminate only so many moves of a constant. The rest issue, at the cost of a
  // movk.
  constants -= static_cast<double>(trial.code.size()) * core.removed_constants / core.width;
  if (constants > 0) {
    work[core.costs.of({class_of(Operation::MoveKeep)}).uop.group] += constants;
    issued += constants;
  }
  if (trial.kind == TrialKind::RetiredUops) return {retired};
  if (trial.kind == TrialKind::IssuedUops) return {issued};
  return {std::max({chain_cycles_of(code, core.pointer_lead), ordered_cycles_of(code, core),
                    front_end_cycles_of(code, trial.taken, core)}),
          {work.begin(), work.end()}};
}

std::optional<ChainShares> chain_shares(const Trial& trial, Operation subject,
                                        const CoreConfig& core) {
  const std::vector<Cracked> cracked = crack_trial(trial, core);
  CrackedCode code;
  for (const std::uint16_t index : trial.code) code.push_back(&cracked[index]);
  const auto place = std::ranges::find_if(
      code, [&](const Cracked* each) { return each->instruction.operation == subject; });
  if (place == code.end()) return std::nullopt;
  const double whole = chain_cycles_of(code, core.pointer_lead);
  Cracked instant = **place;
  for (Uop& uop : instant.uops) uop.cost.latency = uop.cost.accumulator_lead = 0;
  *place = &instant;
  return ChainShares{whole, chain_cycles_of(code, 0)};
}

std::vector<Selector> selectors_in(const Trial& trial, const CostTable& costs) {
  std::set<Selector> selectors;
  for (const Instruction& instruction : trial.instructions) {
    selectors.insert(selector_of(instruction));
    for (const Uop& uop : crack(costs, instruction).uops) selectors.insert(uop.selector);
  }
  return {selectors.begin(), selectors.end()};
}

}  // namespace m1pmu

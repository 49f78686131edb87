#include "sim/trace/carried_chain.h"

#include <algorithm>

#include "model/dataflow.h"

namespace m1pmu {
namespace {

// The first step of each turn, and then the step after the last turn.
using Turns = std::vector<const Step*>;

constexpr std::size_t kFewestTurns = 3;
// The second half of the turns is timed. Unrolled code often rotates values through registers every
// 2, 3, 4 or 6 turns, and 12 is a multiple of each.
constexpr std::size_t kEnoughTurns = 24;

// The longest series of turns without leaving the loop. A function that it calls is part of the
// turn.
Turns longest_visit(const std::vector<Stretches::Stretch>& stretches,
                    std::span<const std::uint32_t> loop) {
  Turns longest;
  for (const Stretches::Stretch& stretch : stretches) {
    Turns visit;
    int depth = 0;
    for (const Step& step : stretch.steps) {
      if (step.instruction == kHarnessInstruction) continue;
      if (depth == 0 && step.instruction == loop.front()) {
        visit.push_back(&step);
        if (visit.size() > longest.size()) longest = visit;
        if (visit.size() > kEnoughTurns) return visit;
      } else if (depth == 0 && !std::ranges::binary_search(loop, step.instruction)) {
        visit.clear();
      }
      if (visit.empty()) continue;
      const Instruction& instruction = step.prepared->instruction;
      if (instruction.is_call()) ++depth;
      if (instruction.branch == BranchKind::Return && depth > 0) --depth;
    }
  }
  return longest;
}

Dataflow::Run run_of(const Step& step, const CoreConfig& core) {
  const Prepared& prepared = *step.prepared;
  Dataflow::Run run{.instruction = step.instruction, .predicted = step.predicted};
  if (prepared.instruction.memory) run.address = step.outcome.address;
  if (prepared.instruction.operation == Operation::Divide)
    run.extra_latency = core.divider.cost({.latency = 0}, step.outcome.quotient_bits).latency;
  return run;
}

}  // namespace

std::optional<CarriedChain> find_carried_chain(const std::vector<Stretches::Stretch>& stretches,
                                               std::span<const std::uint32_t> loop,
                                               const CoreConfig& core) {
  const Turns starts = longest_visit(stretches, loop);
  if (starts.size() <= kFewestTurns) return std::nullopt;
  const std::size_t turns = starts.size() - 1;
  Dataflow flow(core.pointer_lead);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    if (turn == turns / 2) flow.start_timing();
    for (const Step* step = starts[turn]; step != starts[turn + 1]; ++step) {
      if (step->instruction == kHarnessInstruction) continue;
      const Dataflow::Run run = run_of(*step, core);
      if (step + 1 != starts[turn + 1] && issue_as_one(*step->prepared, *step[1].prepared)) {
        flow.add(fused(*step->prepared, *step[1].prepared), run);
        ++step;
      } else {
        flow.add(*step->prepared, run);
      }
    }
    flow.end_turn();
  }
  return CarriedChain{flow.cycles_a_turn(), flow.chain()};
}

}  // namespace m1pmu

#include "model/dataflow.h"

#include <algorithm>
#include <map>
#include <set>

namespace m1pmu {

Dataflow::Value& Dataflow::byte_at(std::uint64_t address) {
  return memory_[address / kGranuleBytes][address % kGranuleBytes];
}

Dataflow::Value Dataflow::last_input(const Uop& uop, const Run& run) {
  Value last = values_[uop.late_input];
  last.ready -= uop.cost.accumulator_lead;
  const auto wait_for = [&](const Value& input) {
    if (input.ready > last.ready) last = input;
  };
  for (const Slot input : uop.inputs) wait_for(values_[input]);
  if (uop.role != UopRole::Load) return last;
  if (run.predicted) last = {};
  if (uop.inputs[0] == loaded_ && uop.inputs[1] == kNoInput) {
    last.ready -= std::min(pointer_lead_, uop.cost.latency - 1U);
  }
  for (unsigned byte = 0; run.address && byte < uop.bytes; ++byte)
    wait_for(byte_at(*run.address + uop.offset + byte));
  return last;
}

Dataflow::Value Dataflow::link_from(const Value& input, unsigned latency, const Run& run) {
  const bool continues = input.link != 0 && input.link >= instruction_start_;
  links_.push_back({continues ? links_[input.link].previous : input.link, run.instruction, turns_});
  return {input.ready + latency, links_.size() - 1};
}

void Dataflow::add(const Cracked& instruction, const Run& run) {
  instruction_start_ = links_.size();
  for (const Uop& uop : instruction.uops) {
    const Value input = last_input(uop, run);
    const Value result = link_from(input, uop.cost.latency + run.extra_latency, run);
    for (const Slot output : uop.outputs) values_[output] = result;
    // A load can take a store's bytes in the cycle in which the store issues.
    for (unsigned byte = 0; uop.role == UopRole::Store && run.address && byte < uop.bytes; ++byte)
      byte_at(*run.address + uop.offset + byte) = {input.ready, result.link};
    const bool loads = uop.role == UopRole::Load;
    if (loads || uop.outputs[0] == loaded_) loaded_ = loads ? uop.outputs[0] : kNoOutput;
  }
  if (instruction.copy_to != kNoOutput)
    values_[instruction.copy_to] = link_from(values_[instruction.copy_from], 0, run);
}

void Dataflow::end_turn() {
  std::ranges::transform(values_, latest_.begin(), [&](const Value& value) {
    return value.link >= turn_start_ ? value : Value{};
  });
  turn_start_ = links_.size();
  ++turns_;
}

void Dataflow::start_timing() {
  untimed_ = latest_;
  untimed_turns_ = turns_;
}

std::int64_t Dataflow::growth(Slot slot) const {
  const bool made_in_both = latest_[slot].link != 0 && untimed_[slot].link != 0;
  return made_in_both ? std::max<std::int64_t>(latest_[slot].ready - untimed_[slot].ready, 0) : 0;
}

Slot Dataflow::slowest() const {
  Slot found = 0;
  for (Slot slot = 1; slot < kFirstTemporary; ++slot) {
    if (growth(slot) > growth(found)) found = slot;
  }
  return found;
}

double Dataflow::cycles_a_turn() const {
  return static_cast<double>(growth(slowest())) / (turns_ - untimed_turns_);
}

// Walks back along the critical path. An instruction is in the chain if the path meets it in more
// than one turn. One that only feeds the chain, or uses its result, is met once.
std::vector<std::uint32_t> Dataflow::chain() const {
  if (growth(slowest()) == 0) return {};
  std::map<std::uint32_t, std::uint32_t> last_turns;
  std::set<std::uint32_t> instructions;
  for (std::size_t place = latest_[slowest()].link; place != 0; place = links_[place].previous) {
    const Link& link = links_[place];
    if (last_turns.try_emplace(link.instruction, link.turn).first->second != link.turn)
      instructions.insert(link.instruction);
  }
  return {instructions.begin(), instructions.end()};
}

}  // namespace m1pmu

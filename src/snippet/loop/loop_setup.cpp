#include "snippet/loop/loop_setup.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {

LoopSetup::LoopSetup(PastedLoop loop, MemoryFill fill, std::uint64_t turns)
    : loop_(std::move(loop)) {
  const std::span turn = std::span(loop_.code.instructions).subspan(loop_.top);
  const auto changes = [&](Register each) {
    return each != Register::sp() && std::ranges::any_of(turn, [&](const Instruction& one) {
             return one.writes.contains(each);
           });
  };
  if (loop_.top != 0) {
    PastedLoop unstarted = loop_;
    unstarted.drop_writes(changes);
    const std::map<InputId, LoopInput> counters = find_input_roles(unstarted);
    loop_.drop_writes([&](Register each) {
      return changes(each) && counters.contains(each.id) && counters.at(each.id).falls != 0;
    });
  }
  if (try_values(fill, turns) || loop_.top == 0) return;
  loop_.drop_writes(changes);
  if (try_values(fill, turns)) return;
  loop_.drop_writes({}, true);
  try_values(fill, turns);
}

bool LoopSetup::try_values(MemoryFill fill, std::uint64_t turns) {
  inputs_ = find_input_roles(loop_);
  values_.clear();
  areas_ = 0;
  for (const auto& [id, input] : inputs_) {
    values_[id] = input.role == InputRole::Pointer
                      ? provisional_address(++areas_)
                      : input.value + input.falls * std::max(turns, Footprint::kMostTracedTurns);
  }
  footprint_.emplace(loop_, fill, values_, turns);
  return !footprint_->strays() &&
         std::ranges::all_of(footprint_->extents(1), [&](const auto& area) {
           return area.first <= areas_ &&
                  std::cmp_less(area.second.high - std::min<std::int64_t>(area.second.low, 0),
                                kGiB) &&
                  area.second.low > -static_cast<std::int64_t>(kGiB);
         });
}

std::uint64_t LoopSetup::own_bytes(std::uint64_t turns) const {
  const std::map<std::uint64_t, AreaExtent> extents = footprint_.value().extents(turns);
  return extents.contains(0) ? extents.at(0).high : 0;
}

std::uint64_t LoopSetup::place_areas(std::uint64_t offset, std::uint64_t turns) {
  // Stagger the areas. Streams that start at the same offset in their pages would compete for the
  // same cache sets.
  constexpr std::uint64_t kPage = 16 * kKiB;
  constexpr std::uint64_t kStaggerBytes = 1024 + 128;
  std::map<std::uint64_t, AreaExtent> extents = footprint_.value().extents(turns);
  // The set-up and the support code may push onto the stack too.
  if (values_.contains(Register::kStackPointer))
    extents[area_of(values_.at(Register::kStackPointer))].low -= layout::kAlignment;
  crossed_bytes_ = 0;
  for (std::uint64_t area = 1; area <= areas_; ++area) {
    const AreaExtent extent = extents[area];
    const std::uint64_t base =
        ((offset - extent.low + kPage - 1) & ~(kPage - 1)) + area * kStaggerBytes % kPage;
    bases_[area] = layout::kMemory + base;
    offset = base + extent.high;
    crossed_bytes_ += extent.high - extent.low;
  }
  return offset;
}

std::uint64_t LoopSetup::placed(std::uint64_t value) const {
  const auto base = bases_.find(area_of(value));
  return base == bases_.end() ? value : value - provisional_address(base->first) + base->second;
}

// The code that stores the inputs which the loop loads from memory. It runs before every run, since
// the previous run may have overwritten them.
Section LoopSetup::planting(std::uint64_t turns) const {
  Section code;
  for (const PlantedInput& planted : footprint_.value().planted(turns)) {
    const Address first = placed(planted.first);
    if (!layout::contains(first)) continue;  // the loop's own fault will give a better message
    // Pasted constants are read-only, and have their values.
    if (first >= layout::kCode && first < layout::kMemory) continue;
    const std::map<unsigned, std::string_view> stores = {
        {1, "strb w1"}, {2, "strh w1"}, {4, "str w1"}, {8, "str x1"}};
    std::string line = fmt::format("{}; {}; ", move_constant(1, placed(values_.at(planted.input))),
                                   move_constant(0, first));
    if (planted.count == 1 || planted.step == 0) {
      line += fmt::format("{}, [x0]", stores.at(planted.bytes));
    } else {
      line += fmt::format("{}; {}; 987657: sub x2, x2, x3; {}, [x0, x2]; cbnz x2, 987657b",
                          move_constant(2, planted.step * planted.count),
                          move_constant(3, planted.step), stores.at(planted.bytes));
    }
    code.push_back({0, std::move(line)});
  }
  return code;
}

Section LoopSetup::turn() const {
  const TracedCode& code = loop_.code;
  // No choice of values keeps every kind of loop going. A branch that would leave gets the opposite
  // condition, which costs the same.
  const std::set<std::size_t> reversed = footprint_.value().branches_that_leave();
  const auto label = [&](std::size_t index) {
    return index == code.size() ? "next_turn" : fmt::format("step_{}", index - loop_.top);
  };
  std::set<std::size_t> targets;
  for (std::size_t index = loop_.top; index < code.size(); ++index) {
    if (code.target(index)) targets.insert(*code.target(index));
  }
  Section body;
  for (std::size_t index = loop_.top; index <= code.size(); ++index) {
    if (targets.contains(index)) body.push_back({0, label(index) + ':'});
    if (index == code.size()) break;
    const std::optional<std::size_t> target = code.target(index);
    body.push_back(
        {code.places[index].line,
         target ? branch_text(code.instructions[index], label(*target), reversed.contains(index))
                : loop_.texts[index]});
  }
  return body;
}

void LoopSetup::write(SideSource& side, const Section& shared_setup, std::uint64_t turns) const {
  Section setup = planting(turns);
  Section late;
  for (const auto& [input, value] : values_) {
    if (input < Register::kStackPointer || input >= Register::kFlags) continue;
    setup.push_back({0, move_constant(0, placed(value)) +
                            (input == Register::kStackPointer
                                 ? "; mov sp, x0"
                                 : fmt::format("; fmov d{}, x0", input - Register::kFirstVector))});
  }
  if (!setup.empty()) setup.push_back({0, "mov x0, #0; mov x1, #0; mov x2, #0; mov x3, #0"});
  for (const auto& [input, value] : values_) {
    if (input >= Register::kStackPointer) continue;
    const bool is_late =
        std::ranges::count(footprint_.value().late_registers(), Register::x(input)) != 0;
    (is_late ? late : setup).push_back({0, move_constant(input, placed(value))});
  }
  for (const Section& more : {shared_setup, side.setup, late})
    setup.insert(setup.end(), more.begin(), more.end());
  for (std::size_t index = 0; index < loop_.top; ++index) {
    const auto address = values_.find(loaded_input(index, 0));
    const bool assumed = loop_.code.places[index].takes_input && address != values_.end();
    const std::string text = assumed
                                 ? move_constant(loop_.code.instructions[index].writes[0].number(),
                                                 placed(address->second))
                                 : loop_.texts[index];
    if (!text.empty()) setup.push_back({loop_.code.places[index].line, text});
  }
  side.setup = std::move(setup);
  side.body = turn();
}

std::vector<std::string> LoopSetup::assumptions() const {
  std::vector<std::string> notes;
  std::vector<int> lead_in;
  for (std::size_t index = 0; index < loop_.top; ++index) {
    if (!loop_.texts[index].empty()) lead_in.push_back(loop_.code.places[index].line);
  }
  say_of_lines(notes, lead_in, "the code on {} is the set-up, and is not counted");
  say_of_lines(notes, loop_.left_out, "the code on {} is left out");
  notes.insert(notes.end(), loop_.assumptions.begin(), loop_.assumptions.end());
  say_of_lines(notes, loop_.lines_of(footprint_.value().branches_that_leave()),
               "the condition on {} is reversed, to keep the loop going");
  const std::map<InputRole, std::string_view> phrases = {{InputRole::Index, "an index from"},
                                                         {InputRole::Stride, "a stride of"},
                                                         {InputRole::Offset, "an offset of"},
                                                         {InputRole::Factor, "set to"}};
  std::vector<std::string> pointers;
  std::vector<std::string> numbers;
  for (const auto& [id, input] : inputs_) {
    if (input.role == InputRole::Pointer) {
      if (pointers.empty() || pointers.back() != input.name) pointers.push_back(input.name);
    } else {
      numbers.push_back(fmt::format("{} is {} {}", input.name, phrases.at(input.role),
                                    static_cast<std::int64_t>(values_.at(id))));
    }
  }
  if (!pointers.empty()) {
    notes.push_back(fmt::format("{} {} memory that lasts the run ({}); '//@ setup' overrides this",
                                join_names(pointers),
                                pointers.size() == 1 ? "points to" : "point to separate",
                                format_bytes(static_cast<double>(crossed_bytes_))));
  }
  if (!numbers.empty()) notes.push_back(join_names(numbers));
  return notes;
}

}  // namespace m1pmu

#include "snippet/loop/loop_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/text.h"
#include "isa/emitter.h"
#include "snippet/loop/footprint.h"
#include "snippet/paste/statement.h"

namespace m1pmu {
namespace {

// Unless the snippet sets `iterations`, a run gets fewer repetitions rather than more memory.
constexpr std::uint64_t kUsualLoopMemory = 128 * kMiB;

void prepend_code(Words words, Piece piece, ObjectCode& code) {
  PieceCode& old = code[piece];
  Emitter(words).pad(old.alignment);
  const std::uint64_t shift = words.size() * kWordBytes;
  PieceCode joined{std::move(words), old.alignment, old.relocations};
  for (std::uint64_t offset = 0; offset < old.bytes(); offset += kWordBytes) {
    if (const auto line = old.lines.at(offset)) joined.lines.add(shift + offset, *line);
  }
  joined.words.insert(joined.words.end(), old.words.begin(), old.words.end());
  for (Relocation& relocation : joined.relocations) relocation.offset += shift;
  for (const auto& [offset, is_data] : old.data_from) joined.data_from[shift + offset] = is_data;
  old = std::move(joined);
  for (PieceCode& each : code.pieces) {
    for (Relocation& relocation : each.relocations) {
      if (relocation.target == piece) relocation.addend += shift;
    }
  }
}

// The values and the memory of one side's loop.
class LoopSetup {
 public:
  LoopSetup(const ObjectCode& code, const PastedLoop& loop, const Workload& workload)
      : loop_(loop),
        inputs_(find_input_roles(code, loop)),
        values_(choose_values(std::max(workload.repetitions(), Footprint::kMostTracedTurns))),
        footprint_(code, loop, workload.memory.fill, values_) {}

  // How much of the memory at x28 the snippet's own pointers cross.
  std::uint64_t own_bytes(std::uint64_t turns) const {
    const std::map<std::uint64_t, AreaExtent> extents = footprint_.extents(turns);
    return extents.contains(0) ? extents.at(0).high : 0;
  }

  // Puts the pointers' areas one after another from `offset` on, and returns where they end.
  std::uint64_t place_areas(std::uint64_t offset, std::uint64_t turns) {
    // Streams that start at one offset in their pages would fight over the sets of the caches.
    constexpr std::uint64_t kPage = 16 * kKiB;
    constexpr std::uint64_t kStagger = 1024 + 128;
    std::map<std::uint64_t, AreaExtent> extents = footprint_.extents(turns);
    crossed_bytes_ = 0;
    for (std::uint64_t area = 1; area <= areas_; ++area) {
      const AreaExtent extent = extents[area];
      const std::uint64_t base =
          ((offset - extent.low + kPage - 1) & ~(kPage - 1)) + area * kStagger % kPage;
      bases_[area] = layout::kMemory + base;
      offset = base + extent.high;
      crossed_bytes_ += extent.high - extent.low;
    }
    return offset;
  }

  void apply(ObjectCode& code, std::uint64_t turns) const {
    Words early;
    plant_inputs(early, turns);
    Emitter emit(early);
    Words& late = code[Piece::SideSetup].words;
    for (const auto& [input, value] : values_) {
      if (input >= Register::kCount || input < Register::kFirstVector) continue;
      emit.move(0, placed(value));
      early.push_back(0x9e670000 | (input - Register::kFirstVector));  // fmov dN, x0
    }
    for (int scratch = 0; scratch < 3 && !early.empty(); ++scratch) emit.move(scratch, 0);
    for (const auto& [input, value] : values_) {
      if (input >= Register::kFirstVector) continue;
      const bool is_late = std::ranges::count(footprint_.late_registers(), Register::x(input)) != 0;
      Emitter(is_late ? late : early).move(static_cast<int>(input), placed(value));
    }
    prepend_code(std::move(early), Piece::Setup, code);

    // No values keep every kind of loop going, but the opposite condition costs the same.
    for (const std::size_t index : footprint_.branches_that_leave()) {
      std::uint32_t& word = code[Piece::Body].words[index];
      word ^= decode(word).branch == BranchKind::OnFlags ? 1 : 1U << 24;
    }
  }

  std::vector<std::string> assumptions(const ObjectCode& code) const {
    std::vector<std::string> notes = loop_.assumptions;
    std::vector<int> reversed;
    for (const std::size_t index : footprint_.branches_that_leave()) {
      reversed.push_back(code[Piece::Body].lines.at(index * kWordBytes).value_or(0));
    }
    if (!reversed.empty()) {
      notes.push_back(fmt::format("the condition on {} is reversed, to keep the loop going",
                                  name_lines(reversed)));
    }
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
      notes.push_back(fmt::format("{} {} ({}); '//@ setup' overrides this", join_names(pointers),
                                  pointers.size() == 1
                                      ? "points to memory that lasts the run"
                                      : "point to separate memory that lasts the run",
                                  format_bytes(static_cast<double>(crossed_bytes_))));
    }
    if (!numbers.empty()) notes.push_back(join_names(numbers));
    return notes;
  }

 private:
  std::map<InputId, std::uint64_t> choose_values(std::uint64_t turns) {
    std::map<InputId, std::uint64_t> values;
    for (const auto& [id, input] : inputs_) {
      values[id] = input.role == InputRole::Pointer ? provisional_address(++areas_)
                                                    : input.value + input.falls * turns;
    }
    return values;
  }

  std::uint64_t placed(std::uint64_t value) const {
    const auto base = bases_.find(area_of(value));
    return base == bases_.end() ? value : value - provisional_address(base->first) + base->second;
  }

  // Every run writes them again, since the one before may have changed them.
  void plant_inputs(Words& words, std::uint64_t turns) const {
    Emitter emit(words);
    for (const PlantedInput& planted : footprint_.planted(turns)) {
      const Address first = placed(planted.first);
      if (!layout::contains(first)) continue;  // the loop's own fault says more
      if (first >= layout::kCode && first < layout::kMemory) continue;  // pasted constants
      const std::uint32_t size = std::countr_zero(planted.bytes);
      emit.move(1, placed(values_.at(planted.input)));
      emit.move(0, first);
      if (planted.count == 1) {
        words.push_back(0x39000001 | size << 30);  // str x1, [x0], in its size
        continue;
      }
      emit.move(2, static_cast<std::uint64_t>(planted.step) * planted.count);
      emit.move(kStepRegister, planted.step);
      const std::uint64_t top = emit.offset();
      words.push_back(0xcb000042 | kStepRegister << 16);  // sub x2, x2, x3
      words.push_back(0x38226801 | size << 30);           // str x1, [x0, x2]
      emit.cbnz(2, top);
      emit.move(kStepRegister, 0);
    }
  }

  static constexpr int kStepRegister = 3;

  const PastedLoop& loop_;
  std::uint64_t areas_ = 0;
  std::map<InputId, LoopInput> inputs_;
  std::map<InputId, std::uint64_t> values_;
  Footprint footprint_;
  std::map<std::uint64_t, Address> bases_;  // by area
  std::uint64_t crossed_bytes_ = 0;
};

// The bytes of memory that a run needs.
std::uint64_t lay_out_areas(std::map<std::size_t, LoopSetup>& setups, const Workload& workload) {
  std::uint64_t bytes = workload.memory.bytes;
  for (const auto& side : setups) {
    if (workload.memory.fill == MemoryFill::Chain) break;
    bytes = std::max(bytes, side.second.own_bytes(workload.repetitions()));
  }
  for (auto& side : setups) bytes = side.second.place_areas(bytes, workload.repetitions());
  return bytes;
}

// Bit n is set if the code may read xn before it writes it.
std::uint32_t registers_read_first(const Words& words) {
  std::uint32_t written = 0;
  std::uint32_t read = 0;
  bool may_be_skipped = false;
  for (const std::uint32_t word : words) {
    const Instruction instruction = decode(word);
    for (const Register each : instruction.reads) {
      if (each.file() == RegisterFile::Integer) read |= 1U << each.number() & ~written;
    }
    may_be_skipped = may_be_skipped || instruction.branch_offset > 4;
    for (const Register each : instruction.writes) {
      if (each.file() == RegisterFile::Integer && !may_be_skipped) written |= 1U << each.number();
    }
  }
  return read;
}

}  // namespace

std::optional<int> run_without_counter(const Snippet& snippet, const AssembledSnippet& code,
                                       Workload& workload) {
  constexpr std::uint32_t kAllRegisters = 0x7fffffff;
  constexpr std::uint64_t kInsideAnyL1i = 96 * kKiB;
  std::uint32_t used = 0xf;  // by the assumed set-up
  std::uint32_t live = 0;
  std::uint64_t copy = kWordBytes;
  for (const ObjectCode& side : code.sides) {
    for (const std::uint32_t word : side[Piece::Body].words) used |= integer_registers_used(word);
    live |= registers_read_first(side[Piece::Body].words);
    copy = std::max(copy, side[Piece::Body].bytes());
  }
  if (used != kAllRegisters || (live & kAllRegisters) == kAllRegisters) return std::nullopt;
  if (!snippet.unroll) workload.unroll = std::min(workload.repetitions(), kInsideAnyL1i / copy);
  workload.iterations = 1;
  workload.assumptions.push_back(
      fmt::format("no register is free to count turns, so a run has only {}",
                  count_of(workload.repetitions(), "repetition")));
  return std::countr_one(live);
}

std::vector<ObjectCode> set_up_pasted_loops(const Snippet& snippet, const AssembledSnippet& code,
                                            Workload& workload) {
  std::vector<ObjectCode> sides = code.sides;
  std::map<std::size_t, LoopSetup> setups;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (code.loops.at(side)) setups.try_emplace(side, sides[side], *code.loops.at(side), workload);
  }
  const std::uint64_t usual = workload.repetitions();
  std::uint64_t bytes = lay_out_areas(setups, workload);
  while (bytes > workload.memory.bytes + kUsualLoopMemory && !workload.sets_iterations &&
         workload.iterations > 1) {
    workload.iterations /= 2;
    bytes = lay_out_areas(setups, workload);
  }
  try {
    Snippet sized{.file = snippet.file};
    sized.memory_size = SourceLine{0, std::to_string(std::min(bytes, std::uint64_t{1} << 62))};
    workload.memory.bytes = plan_memory(sized, {}).bytes;
  } catch (const Error&) {
    const std::string_view remedy =
        workload.repetitions() > 1
            ? "lower 'iterations' or 'unroll', or set its strides in '//@ setup'"
            : "measure the whole function from its file with --function";
    throw Error(ErrorKind::Limit,
                fmt::format("with the values assumed, in {} the loop would cross {} of memory, "
                            "which is too much; {}",
                            count_of(workload.repetitions(), "turn"),
                            format_bytes(static_cast<double>(bytes)), remedy),
                snippet.file);
  }

  for (const auto& [side, setup] : setups) {
    for (const std::string& note : setup.assumptions(sides[side])) {
      const std::string_view whose = !snippet.fake ? "" : side == 0 ? "real side: " : "fake side: ";
      workload.assumptions.push_back(fmt::format("{}{}", whose, note));
    }
    setup.apply(sides[side], workload.repetitions());
  }
  if (workload.repetitions() < usual) {
    workload.assumptions.push_back(fmt::format("a run has only {}, as the strides are long",
                                               count_of(workload.repetitions(), "repetition")));
  }
  return sides;
}

}  // namespace m1pmu

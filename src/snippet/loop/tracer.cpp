#include "snippet/loop/tracer.h"

#include <algorithm>
#include <bit>

namespace m1pmu {
namespace {

using Function = Arithmetic::Function;

constexpr unsigned kLargestAccessBytes = 64;

TracedValue shifted(const TracedValue& value, ShiftKind kind, unsigned amount, unsigned width) {
  amount %= width;
  if (kind == ShiftKind::Left || amount == 0)
    return value.times(std::bit_cast<std::int64_t>(std::uint64_t{1} << amount));
  const std::uint64_t bits =
      TracedValue{value.bits}.low_bits(width, kind == ShiftKind::RightSigned).bits;
  std::uint64_t result =
      kind == ShiftKind::RightSigned ? static_cast<std::int64_t>(bits) >> amount : bits >> amount;
  if (kind == ShiftKind::Rotate) result |= bits << (width - amount);
  return TracedValue::mix(result, {&value});
}

TracedValue logical(const TracedValue& left, const TracedValue& right, Function function,
                    unsigned width) {
  if (function == Function::ExclusiveOr)
    return TracedValue::mix(left.bits ^ right.bits, {&left, &right});
  const std::uint64_t bits =
      function == Function::Or ? left.bits | right.bits : left.bits & right.bits;
  // Compilers use `orr` to add a small constant, and `and` to align an address. Such a result keeps
  // the terms of its input.
  const bool keeps_size = function == Function::Or || (right.bits >> (width / 2) & 1) != 0;
  if (!right.is_constant() || !keeps_size) return TracedValue::mix(bits, {&left, &right});
  TracedValue result = left;
  result.bits = bits;
  result.known = left.known && right.known;
  return result;
}

TracedValue product(const TracedValue& left, const TracedValue& right) {
  TracedValue result = TracedValue::mix(left.bits * right.bits, {&left, &right});
  if (left.is_constant() == right.is_constant() || !result.known) return result;
  const auto [factor, other] = left.is_constant() ? std::tie(left, right) : std::tie(right, left);
  return other.times(static_cast<std::int64_t>(factor.bits));
}

// The result of a division, or the high half of a product.
TracedValue wide_result(const TracedValue& left, const TracedValue& right, const Arithmetic& what,
                        unsigned width) {
  const auto widened = [&](const TracedValue& value) -> __int128_t {
    const std::uint64_t bits = TracedValue{value.bits}.low_bits(width, what.is_signed).bits;
    return what.is_signed ? static_cast<__int128_t>(static_cast<std::int64_t>(bits)) : bits;
  };
  __int128_t result = widened(right) == 0 ? 0 : widened(left) / widened(right);
  if (what.function == Function::MultiplyHigh)
    result = static_cast<__uint128_t>(widened(left)) * widened(right) >> 64;
  return TracedValue::mix(static_cast<std::uint64_t>(result), {&left, &right});
}

Instruction as_branch_on_flags(Instruction conditional) {
  conditional.branch = BranchKind::OnFlags;
  return conditional;
}

}  // namespace

TracedCode::TracedCode(const ObjectCode& code, Piece piece) {
  const PieceCode& own = code[piece];
  for (std::uint64_t offset = 0; offset < own.bytes(); offset += kWordBytes) {
    instructions.push_back(decode(own.words[offset / kWordBytes]));
    places.push_back({own.lines.at(offset).value_or(0),
                      static_cast<std::size_t>(own.origins.at(offset).value_or(0)), false,
                      own.is_data(offset)});
  }
  const auto note_literal = [&](std::size_t index, const PieceCode& pool, std::uint64_t offset) {
    const std::optional<MemoryAccess>& access = instructions[index].memory;
    const std::size_t at = offset / kWordBytes;
    if (!access || access->addressing != Addressing::Literal || at >= pool.words.size()) return;
    const std::uint64_t high =
        access->bytes == 8 && at + 1 < pool.words.size() ? pool.words[at + 1] : 0;
    const bool is_address = std::ranges::count(pool.relocations, offset, &Relocation::offset) != 0;
    places[index].literal = is_address ? layout::kCode : high << 32 | pool.words[at];
  };
  for (const Relocation& one : own.relocations) {
    if (one.offset >= own.bytes()) continue;
    places[one.offset / kWordBytes].relocated = true;
    if (one.target) note_literal(one.offset / kWordBytes, code[*one.target], one.addend);
  }
  for (std::size_t index = 0; index < size(); ++index) {
    const std::optional<MemoryAccess>& access = instructions[index].memory;
    if (access && !places[index].relocated)
      note_literal(index, own, index * kWordBytes + access->offset);
  }
}

std::optional<std::size_t> TracedCode::target(std::size_t index) const {
  const Instruction& instruction = instructions[index];
  const std::size_t to = index + instruction.branch_offset / 4;
  const bool local = instruction.is_direct_branch() && !instruction.is_call() &&
                     !places[index].relocated && to <= size();
  return local ? std::optional(to) : std::nullopt;
}

Tracer::Tracer() {
  (*this)[Register::sp()] = {layout::kStackPointer};
  (*this)[Register::x(28)] = {layout::kMemory};
  (*this)[Register::x(27)] = {0x5bd1e9955bd1e995, false};
}

TracedValue Tracer::value_of(const IntegerOperand& operand, unsigned width) const {
  TracedValue value =
      operand.source ? registers_.at(operand.source->id) : TracedValue{operand.constant};
  if (operand.skipped_bits != 0)
    value = shifted(value, ShiftKind::Right, operand.skipped_bits, width);
  if (operand.kept_bits < 64) value = value.low_bits(operand.kept_bits, operand.sign_extends);
  if (operand.amount != 0) value = shifted(value, operand.shift, operand.amount, width);
  if (operand.inverts) value = value.times(-1).plus({~std::uint64_t{0}});
  value.bits += operand.increment;
  return value;
}

TracedValue Tracer::select(const Instruction& instruction, const TracedValue& first,
                           const TracedValue& second) const {
  bool takes_first = is_taken(as_branch_on_flags(instruction));
  if (selects_first) {
    takes_first =
        first.is_constant() == second.is_constant() ? *selects_first : second.is_constant();
  }
  TracedValue result = takes_first ? first : second;
  const TracedValue& flags = registers_[Register::kFlags];
  result.known = result.known && flags.known && (selects_first || flags.is_constant());
  return result;
}

void Tracer::set_flags(const TracedValue& left, const TracedValue& right, bool subtracts,
                       unsigned width) {
  const std::uint64_t a = left.bits << (64 - width);
  const std::uint64_t b = right.bits << (64 - width);
  const std::uint64_t result = subtracts ? a - b : a + b;
  const std::uint64_t carry = (subtracts ? a >= b : result < a) ? 1 : 0;
  const std::uint64_t overflow = ((subtracts ? a ^ b : ~(a ^ b)) & (a ^ result)) >> 63;
  const std::uint64_t nzcv = result >> 63 << 3 | (result == 0 ? 4 : 0) | carry << 1 | overflow;
  const TracedValue outcome = left.plus(right.times(subtracts ? -1 : 1));
  registers_[Register::kFlags] = TracedValue::mix(nzcv << 28, {&outcome});
}

// Computes the result of an integer instruction, and sets the flags if it does. Returns nothing for
// an instruction that the tracer does not model.
std::optional<TracedValue> Tracer::compute(const Instruction& instruction) {
  if (instruction.operation == Operation::Address) return TracedValue{layout::kCode};
  const std::optional<Arithmetic> what = arithmetic_of(instruction);
  if (!what) return std::nullopt;
  const unsigned width = instruction.register_bits;
  const bool sets_flags = instruction.writes.contains(Register::flags());
  const TracedValue first = value_of(what->first, width);
  const TracedValue second = value_of(what->second, width);
  const TracedValue third = value_of(what->third, width);
  switch (what->function) {
    case Function::Copy:
      return first;
    case Function::Add:
    case Function::Subtract: {
      const bool subtracts = what->function == Function::Subtract;
      TracedValue& flags = registers_[Register::kFlags];
      const TracedValue before = instruction.condition ? flags : TracedValue{};
      if (instruction.condition && !is_taken(as_branch_on_flags(instruction))) {
        flags = third;
      } else if (sets_flags) {
        set_flags(first, second, subtracts, width);
      }
      if (instruction.condition) flags = TracedValue::mix(flags.bits, {&flags, &before});
      return first.plus(second.times(subtracts ? -1 : 1));
    }
    case Function::Insert:
      return TracedValue::mix((first.bits & ~third.bits) | second.bits, {&first});
    case Function::Shift:
      return TracedValue::mix(shifted(first, what->shift, second.bits % width, width).bits,
                              {&first, &second});
    case Function::Select:
      return select(instruction, first, second);
    case Function::MultiplyAdd:
    case Function::MultiplySubtract:
      return third.plus(
          product(first, second).times(what->function == Function::MultiplyAdd ? 1 : -1));
    case Function::MultiplyHigh:
    case Function::Divide:
      return wide_result(first, second, *what, width);
    default:
      const TracedValue result = logical(first, second, what->function, width);
      if (sets_flags) set_flags(result, {}, false, width);
      return result;
  }
}

TracedValue Tracer::load(std::size_t index, unsigned part, const TracedValue& address,
                         unsigned bytes) {
  Place place{address.terms, address.bits - kLargestAccessBytes};
  std::sort(place.first.begin(), place.first.end());
  for (auto at = memory_.upper_bound(place); at != memory_.end() && address.mixed.empty(); ++at) {
    const auto& [terms, start] = at->first;
    if (terms != place.first || start >= address.bits + bytes) break;
    if (start == address.bits && at->second.bytes >= bytes) return at->second.value;
    if (start + at->second.bytes > address.bits) return {0, false};
  }
  if (const auto exact = memory_.find({place.first, address.bits});
      exact != memory_.end() && address.mixed.empty()) {
    // The search above wraps around for an address near 0, and misses it.
    return exact->second.value;
  }
  const std::optional<TracedValue> found =
      on_load ? on_load(index, part, address, bytes) : std::nullopt;
  if (found) store(address, *found, bytes);
  return found.value_or(TracedValue{0, false});
}

void Tracer::store(const TracedValue& address, const TracedValue& value, unsigned bytes) {
  if (!address.mixed.empty()) return;
  Place place{address.terms, address.bits};
  std::sort(place.first.begin(), place.first.end());
  memory_[place] = {value, bytes};
}

void Tracer::access_memory(const TracedCode& code, std::size_t index) {
  const Instruction& instruction = code.instructions[index];
  const MemoryAccess& access = *instruction.memory;
  for (const Register written : instruction.writes) {
    if (!instruction.reads.contains(written)) (*this)[written] = {0, false};
  }
  if (access.addressing == Addressing::Literal) {
    const std::optional<std::uint64_t> literal = code.places[index].literal;
    if (literal && !access.loaded.empty()) (*this)[access.loaded[0]] = {*literal};
    return;
  }

  TracedValue offset{static_cast<std::uint64_t>(std::int64_t{access.offset})};
  if (access.index) {
    offset = (*this)[*access.index]
                 .low_bits(access.index_extend == IndexExtend::None ? 64 : 32,
                           access.index_extend == IndexExtend::Signed32)
                 .times(std::int64_t{1} << access.index_shift);
  }
  const TracedValue moved = (*this)[access.base].plus(offset);
  const TracedValue address =
      access.addressing == Addressing::PostIndex ? (*this)[access.base] : moved;
  if (on_access && instruction.kind != Kind::Prefetch) on_access(index, address);

  const bool plain = instruction.kind != Kind::Atomic && !access.vector && access.registers > 0;
  const unsigned bytes = access.bytes / std::max<unsigned>(access.registers, 1);
  for (unsigned part = 0; plain && part < access.registers; ++part) {
    const std::optional<Register> data = transferred_register(instruction, part);
    const TracedValue place = address.plus({std::uint64_t{part} * bytes});
    if (instruction.kind == Kind::Store) store(place, value_of({data}, 64), bytes);
    if (instruction.kind != Kind::Load || !data) continue;
    (*this)[*data] = load(index, part, place, bytes).low_bits(8 * bytes, access.sign_extends);
  }
  if (!plain) {
    for (const Register loaded : access.loaded) (*this)[loaded] = {0, false};
    if (!access.stored.empty()) store(address, {0, false}, access.bytes);
  }
  if (access.writes_back()) (*this)[access.base] = moved;
}

void Tracer::step(const TracedCode& code, std::size_t index) {
  const Instruction& instruction = code.instructions[index];
  if (instruction.memory) return access_memory(code, index);
  if (code.places[index].takes_input && on_stand_in) {
    (*this)[instruction.writes[0]] = on_stand_in(index);
    return;
  }
  if (moves_whole_integer(instruction) && !instruction.reads.empty() &&
      !instruction.writes.empty()) {
    (*this)[instruction.writes[0]] = (*this)[instruction.reads[0]];
    return;
  }
  std::optional<TracedValue> result =
      instruction.kind == Kind::Integer ? compute(instruction) : std::nullopt;
  const bool computed = result.has_value();
  if (computed) {
    result = result->low_bits(instruction.register_bits);
  } else {
    result = {0, false};
    for (const Register read : instruction.reads) {
      if (instruction.kind == Kind::Integer)
        result = TracedValue::mix(0, {&*result, &(*this)[read]});
    }
  }
  constexpr std::uint64_t kEqual = 0x6000'0000;  // NZCV after comparing two zeros
  for (const Register written : instruction.writes) {
    if (written != Register::flags()) {
      (*this)[written] = *result;
    } else if (!computed) {
      (*this)[written] = {kEqual, false};
    }
  }
}

bool Tracer::is_taken(const Instruction& branch) const {
  return branch_is_taken(branch, [&](Register which) { return registers_.at(which.id).bits; });
}

bool Tracer::knows_direction(const Instruction& branch) const {
  return std::all_of(branch.reads.begin(), branch.reads.end(),
                     [&](Register which) { return registers_.at(which.id).known; });
}

bool Tracer::has_fixed_direction(const Instruction& branch) const {
  return std::ranges::all_of(branch.reads, [&](Register which) {
    return registers_.at(which.id).known && registers_.at(which.id).is_constant();
  });
}

Tracer::End Tracer::run(const TracedCode& code, std::size_t& steps) {
  for (std::size_t index = 0; index < code.instructions.size(); --steps) {
    if (steps == 0) return End::OutOfSteps;
    const Instruction& instruction = code.instructions[index];
    if (instruction.branch == BranchKind::None) {
      step(code, index++);
    } else if (instruction.is_call() || instruction.is_indirect_branch() ||
               code.places[index].relocated || !knows_direction(instruction)) {
      return End::Lost;
    } else {
      index += is_taken(instruction) ? instruction.branch_offset / 4 : 1;
    }
  }
  return End::Finished;
}

}  // namespace m1pmu

#include "snippet/loop/tracer.h"

#include <algorithm>
#include <bit>

#include "isa/encoding.h"
#include "snippet/harness/workload.h"

namespace m1pmu {
namespace {

using encoding::Word;

constexpr unsigned kLargestAccess = 64;

std::uint64_t ones(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

std::uint64_t rotated_right(std::uint64_t bits, unsigned amount, unsigned width) {
  amount %= width;
  return amount == 0 ? bits : (bits >> amount | bits << (width - amount)) & ones(width);
}

// The constant of and, orr and eor: a rotated run of ones, repeated.
std::uint64_t logical_constant(Word word) {
  const unsigned width =
      std::max(2U, std::bit_floor(word.bits(22, 22) << 6 | (~word.bits(15, 10) & 63)));
  std::uint64_t mask = rotated_right(ones(word.bits(15, 10) % width + 1), word.bits(21, 16), width);
  for (unsigned filled = width; filled < 64; filled *= 2) mask |= mask << filled;
  return mask;
}

// `kind` is lsl, lsr, asr or ror, as instructions encode them.
TracedValue shifted(const TracedValue& value, unsigned kind, unsigned amount, unsigned width) {
  amount %= width;
  if (kind == 0 || amount == 0) return value.times(std::bit_cast<std::int64_t>(ones(amount) + 1));
  const std::uint64_t bits = value.bits & ones(width);
  const auto signed_bits = static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
  const std::array results = {bits >> amount, static_cast<std::uint64_t>(signed_bits >> amount),
                              rotated_right(bits, amount, width)};
  return TracedValue::mix(results.at(kind - 1), {&value});
}

TracedValue inverted(const TracedValue& value) { return value.times(-1).plus({~std::uint64_t{0}}); }

// ubfm and sbfm.
TracedValue moved_bitfield(const TracedValue& value, Word word, unsigned width) {
  const unsigned rotation = word.bits(21, 16);
  const unsigned top = word.bits(15, 10);
  const bool is_signed = !word.bit(30);
  if (top >= rotation) {
    return shifted(value, 1, rotation, width).low_bits(top - rotation + 1, is_signed);
  }
  const bool plain_shift = top + 1 == rotation;
  return shifted(plain_shift ? value : value.low_bits(top + 1, is_signed), 0, width - rotation, 64);
}

TracedValue logical(const TracedValue& left, const TracedValue& right, Word word, unsigned width) {
  constexpr unsigned kOr = 1;
  constexpr unsigned kExclusiveOr = 2;
  const unsigned opcode = word.bits(30, 29);
  if (opcode == kExclusiveOr) return TracedValue::mix(left.bits ^ right.bits, {&left, &right});
  const std::uint64_t bits = opcode == kOr ? left.bits | right.bits : left.bits & right.bits;
  // Compilers add a small constant with orr, and align an address with and.
  const bool keeps_size = opcode == kOr || (right.bits >> (width / 2) & 1) != 0;
  if (!right.is_constant() || !keeps_size) return TracedValue::mix(bits, {&left, &right});
  TracedValue result = left;
  result.bits = bits;
  result.known = left.known && right.known;
  return result;
}

TracedValue quotient(const TracedValue& left, const TracedValue& right, bool is_signed,
                     unsigned width) {
  const auto widened = [&](const TracedValue& value) -> __int128_t {
    const std::uint64_t bits = TracedValue{value.bits}.low_bits(width, is_signed).bits;
    return is_signed ? static_cast<__int128_t>(static_cast<std::int64_t>(bits)) : bits;
  };
  const __int128_t result = widened(right) == 0 ? 0 : widened(left) / widened(right);
  return TracedValue::mix(static_cast<std::uint64_t>(result), {&left, &right});
}

// fmov between an x register and a d register.
bool parks_integer(const Instruction& instruction) {
  return (instruction.word & 0xfffefc00) == 0x9e660000;
}

}  // namespace

TracedCode::TracedCode(const PieceCode& code) : piece(code) {
  instructions.reserve(code.words.size());
  for (const std::uint32_t word : code.words) instructions.push_back(decode(word));
  for (const Relocation& one : code.relocations) relocated.insert(one.offset / kWordBytes);
}

Tracer::Tracer() {
  (*this)[Register::sp()] = {layout::kStackPointer};
  (*this)[Register::x(28)] = {layout::kMemory};
  (*this)[Register::x(27)] = {0x5bd1e9955bd1e995, false};
}

TracedValue Tracer::operand(unsigned number, bool may_be_sp) const {
  return number == encoding::kZeroOrSp && !may_be_sp ? TracedValue{} : registers_.at(number);
}

// Of add and sub.
TracedValue Tracer::second_operand(const Instruction& instruction) const {
  const Word word(instruction.word);
  if (instruction.has_immediate) return {word.bits(21, 10) << (word.bit(22) ? 12 : 0)};
  const TracedValue value = operand(word.rm());
  if (!word.bit(21)) {
    return shifted(value, word.bits(23, 22), word.bits(15, 10), instruction.register_bits);
  }
  return shifted(value.low_bits(8U << word.bits(14, 13), word.bit(15)), 0, word.bits(12, 10), 64);
}

TracedValue Tracer::select(const Instruction& instruction) const {
  const Word word(instruction.word);
  const TracedValue first = operand(word.rn());
  TracedValue second = operand(word.rm());
  if (word.bit(30)) second = inverted(second);
  if (word.bit(10)) second = second.plus({1});
  Instruction branch = instruction;
  branch.branch = BranchKind::OnFlags;
  bool takes_first = is_taken(branch);
  if (selects_first) {
    takes_first =
        first.is_constant() == second.is_constant() ? *selects_first : second.is_constant();
  }
  TracedValue result = takes_first ? first : second;
  result.known = result.known && registers_[Register::kFlags].known;
  return result;
}

TracedValue Tracer::multiply(const Instruction& instruction) const {
  const Word word(instruction.word);
  const unsigned width = word.bit(21) ? 32 : 64;
  const TracedValue left = operand(word.rn()).low_bits(width, !word.bit(23));
  const TracedValue right = operand(word.rm()).low_bits(width, !word.bit(23));
  if (word.bit(22)) {  // smulh and umulh
    const auto widened = [&](std::uint64_t bits) -> __uint128_t {
      return word.bit(23) ? bits : static_cast<__uint128_t>(static_cast<std::int64_t>(bits));
    };
    const __uint128_t whole = widened(left.bits) * widened(right.bits);
    return TracedValue::mix(static_cast<std::uint64_t>(whole >> 64), {&left, &right});
  }
  TracedValue product = TracedValue::mix(left.bits * right.bits, {&left, &right});
  if (left.is_constant() != right.is_constant() && product.known) {
    const auto [factor, other] = left.is_constant() ? std::tie(left, right) : std::tie(right, left);
    product = other.times(static_cast<std::int64_t>(factor.bits));
  }
  return operand(word.ra()).plus(product.times(word.bit(15) ? -1 : 1));
}

void Tracer::set_flags(const TracedValue& left, const TracedValue& right, bool subtracts,
                       unsigned width) {
  const std::uint64_t a = left.bits << (64 - width);
  const std::uint64_t b = right.bits << (64 - width);
  const std::uint64_t result = subtracts ? a - b : a + b;
  const std::uint64_t carry = (subtracts ? a >= b : result < a) ? 1 : 0;
  const std::uint64_t overflow = ((subtracts ? a ^ b : ~(a ^ b)) & (a ^ result)) >> 63;
  const std::uint64_t nzcv = result >> 63 << 3 | (result == 0 ? 4 : 0) | carry << 1 | overflow;
  registers_[Register::kFlags] = {nzcv << 28, left.known && right.known};
}

// The result of an integer instruction, which also sets the flags. Nothing if it is not followed.
std::optional<TracedValue> Tracer::compute(const Instruction& instruction) {
  const Word word(instruction.word);
  const unsigned width = instruction.register_bits;
  const bool sets_flags = instruction.writes.contains(Register::flags());
  const TracedValue first = operand(word.rn(), instruction.reads.contains(Register::sp()));
  const unsigned lane = word.bits(22, 21) * 16;
  const std::uint64_t wide = std::uint64_t{word.bits(20, 5)} << lane;
  switch (instruction.operation) {
    case Operation::Address:
      return TracedValue{layout::kCode};
    case Operation::Move:
      return instruction.reads.empty() ? TracedValue{} : registers_.at(instruction.reads[0].id);
    case Operation::MoveImmediate:
      if (!word.bit(23)) return TracedValue{logical_constant(word)};
      return TracedValue{word.bit(30) ? wide : ~wide};
    case Operation::MoveKeep: {
      const TracedValue old = operand(word.rd());
      return TracedValue::mix((old.bits & ~(ones(16) << lane)) | wide, {&old});
    }
    case Operation::Add: {
      const TracedValue second = second_operand(instruction);
      if (sets_flags) set_flags(first, second, word.bit(30), width);
      return first.plus(second.times(word.bit(30) ? -1 : 1));
    }
    case Operation::Logic: {
      TracedValue second{logical_constant(word)};
      if (!instruction.has_immediate) {
        second = shifted(operand(word.rm()), word.bits(23, 22), word.bits(15, 10), width);
        if (word.bit(21)) second = inverted(second);
      }
      const TracedValue result = logical(first, second, word, width);
      if (sets_flags) set_flags(result, {}, false, width);
      return result;
    }
    case Operation::Bitfield:
      if (word.bit(23)) return shifted(first, 3, word.bits(15, 10), width);
      return moved_bitfield(first, word, width);
    case Operation::Shift: {
      const TracedValue amount = operand(word.rm());
      const TracedValue result = shifted(first, word.bits(11, 10), amount.bits % width, width);
      return TracedValue::mix(result.bits, {&first, &amount});
    }
    case Operation::Select:
      return select(instruction);
    case Operation::ConditionalCompare: {
      Instruction branch = instruction;
      branch.branch = BranchKind::OnFlags;
      const bool known = knows_direction(branch);
      if (is_taken(branch)) {
        set_flags(first, word.bit(11) ? TracedValue{word.rm()} : operand(word.rm()), word.bit(30),
                  width);
      } else {
        registers_[Register::kFlags] = {std::uint64_t{word.bits(3, 0)} << 28};
      }
      registers_[Register::kFlags].known &= known;
      return TracedValue{};
    }
    case Operation::Multiply:
    case Operation::MultiplyAdd:
      return multiply(instruction);
    case Operation::Divide:
      return quotient(first, operand(word.rm()), instruction.is_signed, width);
    default:
      return std::nullopt;
  }
}

TracedValue Tracer::load(std::size_t index, unsigned part, const TracedValue& address,
                         unsigned bytes) {
  Place place{address.terms, address.bits - kLargestAccess};
  std::sort(place.first.begin(), place.first.end());
  for (auto at = memory_.upper_bound(place); at != memory_.end() && address.mixed.empty(); ++at) {
    const auto& [terms, start] = at->first;
    if (terms != place.first || start >= address.bits + bytes) break;
    if (start == address.bits && at->second.bytes >= bytes) return at->second.value;
    if (start + at->second.bytes > address.bits) return {0, false};
  }
  if (const auto exact = memory_.find({place.first, address.bits});
      exact != memory_.end() && address.mixed.empty()) {
    return exact->second.value;  // just below address 0, where the search above wraps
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
    const std::size_t at = index + access.offset / static_cast<std::int32_t>(kWordBytes);
    const Words& words = code.piece.words;
    if (access.loaded.empty() || code.relocated.contains(index) || at >= words.size()) return;
    const std::uint64_t high = access.bytes == 8 && at + 1 < words.size() ? words[at + 1] : 0;
    (*this)[access.loaded[0]] = {code.relocated.contains(at) ? layout::kCode
                                                             : high << 32 | words[at]};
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

  // A list leaves the zero register out, so the word says which half of a pair is which.
  const bool plain = instruction.kind != Kind::Atomic && !access.vector && access.registers > 0;
  const unsigned bytes = access.bytes / std::max<unsigned>(access.registers, 1);
  const Word word(instruction.word);
  for (unsigned part = 0; plain && part < access.registers; ++part) {
    const unsigned number = part == 0 ? word.rd() : word.ra();
    const TracedValue place = address.plus({std::uint64_t{part} * bytes});
    if (instruction.kind == Kind::Store) store(place, operand(number), bytes);
    if (instruction.kind != Kind::Load || number == encoding::kZeroOrSp) continue;
    registers_.at(number) =
        load(index, part, place, bytes).low_bits(8 * bytes, access.sign_extends);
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
  if (parks_integer(instruction) && !instruction.reads.empty() && !instruction.writes.empty()) {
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
  constexpr std::uint64_t kEqual = 0x6000'0000;  // how two zeros compare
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
  if (branch.branch == BranchKind::OnFlags) return registers_[Register::kFlags].known;
  return std::all_of(branch.reads.begin(), branch.reads.end(),
                     [&](Register which) { return registers_.at(which.id).known; });
}

Tracer::End Tracer::run(const TracedCode& code, std::size_t& steps) {
  for (std::size_t index = 0; index < code.instructions.size(); --steps) {
    if (steps == 0) return End::OutOfSteps;
    const Instruction& instruction = code.instructions[index];
    if (instruction.branch == BranchKind::None) {
      step(code, index++);
    } else if (instruction.is_call() || instruction.is_indirect_branch() ||
               code.relocated.contains(index) || !knows_direction(instruction)) {
      return End::Lost;
    } else {
      index += is_taken(instruction) ? instruction.branch_offset / 4 : 1;
    }
  }
  return End::Finished;
}

}  // namespace m1pmu

#include "snippet/functions/convention.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

using TypeKind = Type::Kind;
constexpr std::uint64_t kMostBytesInRegisters = 16;

[[noreturn]] void refuse_value(const Argument& argument, const Type& type, std::string_view why) {
  throw Error(ErrorKind::Syntax, fmt::format("{} cannot be passed as {}: {}", quote(argument.text),
                                             quote(type.name), why));
}

bool is_number(const Argument& argument) { return argument.kind <= Argument::Kind::Float; }
bool is_composite(const Type& type) { return type.kind >= TypeKind::Vector; }

std::string low_bytes(__uint128_t bits, std::uint64_t count) {
  return {reinterpret_cast<const char*>(&bits), std::min<std::uint64_t>(count, sizeof bits)};
}

// Encodes the argument as an IEEE 754 number of 2, 4, 8 or 16 bytes, or as a bfloat16. `widths`
// gives the bits of the exponent for each size.
std::string encode_real(const Argument& argument, const Type& type) {
  const std::map<std::uint64_t, int> widths = {
      {2, type.name == "__bf16" ? 8 : 5}, {4, 8}, {8, 11}, {16, 15}};
  if (!widths.contains(type.bytes)) refuse_value(argument, type, "its format is not known");
  const int fraction_bits = static_cast<int>(8 * type.bytes) - 1 - widths.at(type.bytes);
  const int bias = (1 << (widths.at(type.bytes) - 1)) - 1;
  const int exponent = std::max(argument.real == 0 ? -bias : std::ilogb(argument.real), 1 - bias);
  if (exponent > bias) refuse_value(argument, type, "it does not fit");
  const double significand =
      std::nearbyint(std::ldexp(std::abs(argument.real), fraction_bits - exponent));
  const __uint128_t sign = std::signbit(argument.real) ? 1 : 0;
  return low_bytes(sign << (8 * type.bytes - 1) |
                       ((static_cast<__uint128_t>(exponent + bias - 1) << fraction_bits) +
                        static_cast<__uint128_t>(significand)),
                   type.bytes);
}

// The argument as an integer of `bits` bits. As in C, it may fit as either a signed or an unsigned
// number, so both -1 and 255 suit 8 bits.
__int128_t whole_number(const Argument& argument, const Type& type, std::uint64_t bits) {
  if (argument.real != std::trunc(argument.real)) refuse_value(argument, type, "it is not whole");
  if (type.kind == TypeKind::Bool) return argument.whole != 0 ? 1 : 0;
  const __int128_t range = __int128_t{1} << std::clamp<std::uint64_t>(bits, 1, 100);
  if (argument.whole >= range || argument.whole < -range / 2)
    refuse_value(argument, type, "it does not fit");
  return argument.whole;
}

// Flattens a type into its scalars and vectors, with their offsets. It gives up on a type with many
// members, which is never passed in registers.
void add_leaves(const Type& type, std::uint64_t bit_offset, std::vector<Type::Member>& leaves,
                int depth = 0) {
  constexpr std::size_t kMostMembers = 64;
  if (depth > limits::kNesting || leaves.size() > kMostMembers) return;
  if (type.kind < TypeKind::Array) return leaves.push_back({type, bit_offset, 0, type.bytes});
  for (const Type::Member& member : type.members(kMostMembers)) {
    const std::size_t first = leaves.size();
    add_leaves(member.type, bit_offset + member.bit_offset, leaves, depth + 1);
    if (first == leaves.size()) continue;
    leaves[first].stated_alignment =
        std::max(leaves[first].stated_alignment, member.stated_alignment);
  }
}

// How many bytes of a type go into each vector register, or 0 if the type is not passed in vector
// registers. A struct is passed there if it is a homogeneous aggregate: up to four floats, or up to
// four short vectors, all of one size.
std::uint64_t vector_part_bytes(const Type& type, const std::vector<Type::Member>& leaves) {
  if (leaves.empty() || leaves[0].type.bytes == 0) return 0;
  const Type& first = leaves[0].type;
  const bool is_short_vector =
      first.kind == TypeKind::Vector && (first.bytes == 8 || first.bytes == 16);
  if (first.kind != TypeKind::Float && !is_short_vector) return 0;
  std::set<std::uint64_t> places;
  for (const Type::Member& leaf : leaves) {
    if (leaf.type.kind != first.kind || leaf.type.bytes != first.bytes) return 0;
    places.insert(leaf.bit_offset);
  }
  return places.size() <= 4 && places.size() * first.bytes == type.bytes ? first.bytes : 0;
}

// Assigns registers and stack slots in the order of the arguments, and writes the code that loads
// them. That code uses x9 as a scratch register.
class ArgumentLoader {
 public:
  PassedArguments passed;

  void add(const std::string& bytes, std::uint64_t vector_part, bool aligned_to_16) {
    unsigned& used = vector_part != 0 ? passed.vector_registers : passed.integer_registers;
    const std::uint64_t part = vector_part != 0 ? vector_part : 8;
    if (vector_part == 0 && aligned_to_16) used = round_up(used, 2);
    if (used + round_up(bytes.size(), part) / part > kArgumentRegisters) {
      used = kArgumentRegisters;
      stack_ = round_up(stack_, aligned_to_16 ? 16 : 8);
      for (std::uint64_t at = 0; at < bytes.size(); at += 8, stack_ += 8) {
        through_x9(bytes.substr(at, 8), fmt::format("str x9, [sp, #{}]", stack_));
      }
      return;
    }
    for (std::uint64_t at = 0; at < bytes.size(); at += part, ++used) {
      if (vector_part == 0)
        passed.code.push_back(move_constant(used, word_of(bytes.substr(at, 8))));
      if (vector_part != 0) through_x9(bytes.substr(at, part), fmt::format("fmov d{}, x9", used));
      if (part == 16) through_x9(bytes.substr(at + 8, 8), fmt::format("mov v{}.d[1], x9", used));
    }
  }

 private:
  static std::uint64_t word_of(const std::string& bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
    return word;
  }

  void through_x9(const std::string& bytes, const std::string& use) {
    passed.code.push_back(move_constant(9, word_of(bytes)) + "; " + use);
  }

  std::uint64_t stack_ = 0;
};

// The type of an argument that has no declared parameter, as in a variadic call.
Type promoted_type(const Argument& argument) {
  if (argument.kind == Argument::Kind::Integer) return {TypeKind::Signed, 8, "long"};
  return is_number(argument) ? Type{TypeKind::Float, 8, "double"}
                             : Type{TypeKind::Pointer, 8, "void *"};
}

}  // namespace

Address ArgumentPasser::address_of(const Argument& argument, const Type& type) {
  if (argument.kind == Argument::Kind::Memory) return memory_.base(argument.place) + argument.whole;
  const Type target = type.element();
  if (argument.kind == Argument::Kind::Block) {
    // A file's bytes may stand for a plain struct, but not for a class that needs constructing,
    // such as std::string. A string literal may stand for neither.
    const bool is_text = argument.text.starts_with('"');
    if (is_text ? target.kind == TypeKind::Record : target.is_nontrivial()) {
      refuse_value(argument, type,
                   "write its members as {a,b}, or build it in a function that calls this one");
    }
    return argument.place + argument.whole;
  }
  if (is_number(argument) && type.kind == TypeKind::Pointer) {
    if (argument.whole == 0 && argument.real == 0) return 0;
    refuse_value(argument, type, "a pointer takes mem, a string, a file, a list or 0");
  }
  if (placed_.contains(&argument)) return placed_.at(&argument);
  const bool known = target.kind != TypeKind::Void && target.bytes != 0;
  if (argument.kind == Argument::Kind::Group && !known) {
    refuse_value(
        argument, type,
        "no debug information gives its layout; pass the members one by one, or compile with -g");
  }
  std::string bytes;
  for (const Argument& item : argument.kind == Argument::Kind::Array ? std::span(argument.items)
                                                                     : std::span(&argument, 1)) {
    // Where a struct is expected, each bare number or pointer of a list fills one 64-bit word.
    const bool typed =
        known && (target.kind < TypeKind::Array || item.kind == Argument::Kind::Group);
    bytes += encode(item, typed ? target : promoted_type(item));
  }
  const std::uint64_t size = std::max<std::uint64_t>(bytes.size(), target.bytes);
  return placed_[&argument] = arguments_.add_block(std::move(bytes), size);
}

// Encodes the members of `type` from the values at the front of `items`, which belong to `group`,
// and removes those values. As in C, members that get no value are zero, only the first member of a
// union gets one, and inner braces may be left out.
std::string ArgumentPasser::take_members(const Argument& group, std::span<const Argument>& items,
                                         const Type& type, int depth) {
  if (type.bytes > limits::kArgumentFileBytes || depth > limits::kNesting)
    refuse_value(group, type, "it is too large");
  std::string bytes(type.bytes, '\0');
  const std::vector<Type::Member> members =
      type.members(type.kind == TypeKind::Record ? type.bytes * 8 : items.size());
  for (const Type::Member& member : members) {
    if (items.empty() || (type.is_union() && &member != members.data())) break;
    // Without braces, a complex member takes two values only if it is the struct's only member, as
    // in std::complex.
    const bool lacks_braces = member.type.kind >= TypeKind::Array &&
                              items[0].kind != Argument::Kind::Group &&
                              (!member.type.is_complex() || members.size() == 1);
    if (member.bits != 0) whole_number(items[0], member.type, member.bits);
    const std::string value = lacks_braces ? take_members(group, items, member.type, depth + 1)
                                           : encode(items[0], member.type);
    if (!lacks_braces) items = items.subspan(1);
    const std::uint64_t bits =
        std::min(member.bits != 0 ? member.bits : 8 * value.size(), 8 * value.size());
    if (std::max(member.bit_offset, member.bit_offset + bits) > 8 * bytes.size())
      refuse_value(group, type, "its members do not fit in it");
    for (std::uint64_t bit = 0; bit < bits; ++bit) {
      const std::uint64_t to = member.bit_offset + bit;
      bytes[to / 8] |= static_cast<char>((value[bit / 8] >> bit % 8 & 1) << to % 8);
    }
  }
  return bytes;
}

std::string ArgumentPasser::encode_members(const Argument& argument, const Type& type) {
  constexpr std::uint64_t kWidestVectorBytes = 256;
  std::vector<Argument> repeated;
  if (is_number(argument) && type.kind == TypeKind::Vector && type.bytes <= kWidestVectorBytes) {
    repeated.assign(type.members(type.bytes).size(), argument);
  } else if (is_number(argument) && type.is_complex()) {
    repeated = {argument};
  } else if (argument.kind != Argument::Kind::Group) {
    refuse_value(argument, type, "write its members as {a,b}");
  }
  const std::span<const Argument> given = is_number(argument) ? repeated : argument.items;
  std::span<const Argument> left = given;
  std::string bytes = take_members(argument, left, type, 0);
  if (!left.empty())
    refuse_value(argument, type, "it has " + count_of(given.size() - left.size(), "member"));
  return bytes;
}

std::string ArgumentPasser::encode(const Argument& argument, const Type& type) {
  if (type.kind == TypeKind::Void || (type.bytes == 0 && !argument.items.empty())) {
    refuse_value(argument, type, "the debug information does not describe that type");
  }
  if (is_composite(type)) return encode_members(argument, type);
  const bool points = type.kind == TypeKind::Pointer || type.kind == TypeKind::Reference;
  // An integer of 64 bits may hold an address, as uintptr_t does.
  const bool holds_address =
      type.kind != TypeKind::Float && type.bytes == 8 &&
      (argument.kind == Argument::Kind::Memory || argument.kind == Argument::Kind::Block);
  if (points || holds_address) return low_bytes(address_of(argument, type), 8);
  if (!is_number(argument)) refuse_value(argument, type, "write a number");
  if (type.kind == TypeKind::Float) return encode_real(argument, type);
  return low_bytes(whole_number(argument, type, 8 * type.bytes), type.bytes);
}

PassedArguments ArgumentPasser::pass(const Prototype& prototype, std::size_t count) try {
  const std::size_t wanted = prototype.parameters.size();
  if (count < wanted || (count > wanted && !prototype.variadic)) {
    throw Error(ErrorKind::Syntax, fmt::format("it takes {}, and --args gives {}",
                                               count_of(wanted, "argument"), count));
  }
  ArgumentLoader loader;
  for (std::size_t index = 0; index < count; ++index) {
    const Argument& argument = arguments_.values[index];
    const Type type = index < wanted ? prototype.parameters[index] : promoted_type(argument);
    std::string bytes = encode(argument, type);
    // Some compilers count on the caller to extend a short integer.
    if (type.kind == TypeKind::Signed && type.bytes < 4 && type.bytes > 0)
      bytes.resize(4, (bytes.back() & 0x80) != 0 ? '\xff' : '\0');
    std::vector<Type::Member> leaves;
    add_leaves(type, 0, leaves);
    const std::uint64_t vector_part = vector_part_bytes(type, leaves);
    if (type.is_nontrivial() || (vector_part == 0 && type.bytes > kMostBytesInRegisters)) {
      if (!placed_.contains(&argument))
        placed_[&argument] = arguments_.add_block(bytes, type.bytes);
      loader.add(low_bytes(placed_.at(&argument), 8), 0, false);
      continue;
    }
    const auto is_wide = [](const Type::Member& leaf) { return leaf.stated_alignment >= 16; };
    loader.add(bytes, vector_part, std::ranges::any_of(leaves, is_wide));
  }
  // A result that is not returned in registers needs a buffer, whose address is passed in x8.
  const Type& result = prototype.result;
  if (is_composite(result) &&
      (result.bytes > kMostBytesInRegisters || result.bytes == 0 || result.is_nontrivial())) {
    loader.passed.code.push_back(move_constant(8, arguments_.add_block({}, result.bytes)));
  }
  return loader.passed;
} catch (const Error& error) {
  throw Error(error.kind(), fmt::format("the function is {}; {}", printable(prototype.text),
                                        error.failure().message));
}

PassedArguments ArgumentPasser::pass(const EntryRegisters& reads,
                                     std::vector<std::string>& assumptions) {
  ArgumentLoader loader;
  PassedArguments& passed = loader.passed;
  for (const Argument& argument : arguments_.values) {
    Type type = promoted_type(argument);
    if (type.kind == TypeKind::Float) {
      const auto widths = passed.vector_registers < kArgumentRegisters
                              ? reads.widths.at(passed.vector_registers)
                              : std::set<unsigned>();
      type.bytes =
          widths.empty() ? (argument.kind == Argument::Kind::Float ? 4 : 8) : *widths.rbegin() / 8;
      if (widths.size() > 1 && argument.kind == Argument::Kind::Float) type.bytes = 4;
      if (widths.empty() && type.bytes == 8) {
        assumptions.push_back(fmt::format(
            "nothing shows the type of the argument {0}, so it is a double; write {0}f for a float",
            argument.text));
      }
    }
    loader.add(encode(argument, type), type.kind == TypeKind::Float ? type.bytes : 0, false);
  }
  for (unsigned number = kArgumentRegisters; number-- > 0;) {
    for (const Register each : {Register::x(number), Register::v(number)}) {
      const bool is_vector = each.file() == RegisterFile::Vector;
      const unsigned given = is_vector ? passed.vector_registers : passed.integer_registers;
      if (number < given || !reads.perhaps[each.id]) continue;
      if (reads.surely[each.id]) {
        throw Error(
            ErrorKind::Syntax,
            fmt::format("the function reads {}{}, so it takes at least {}, and --args gives {}{}",
                        is_vector ? 'v' : 'x', number,
                        count_of(number + 1, is_vector ? "floating-point argument"
                                                       : "integer or pointer argument"),
                        given,
                        is_vector ? ". With no prototype, write one with a point, as 2.0" : ""));
      }
      // The function may read this register, so clear it. Otherwise each call would see the value
      // that the previous call left there.
      passed.code.push_back(is_vector ? fmt::format("movi v{}.2d, #0", number)
                                      : move_constant(number, 0));
      if (!is_vector)
        assumptions.push_back(fmt::format("x{} is 0, in case it is an argument", number));
    }
  }
  constexpr std::uint64_t kUnknownResultBytes = 4 * kMiB;
  if (reads.perhaps[8])
    passed.code.push_back(move_constant(8, arguments_.add_block({}, kUnknownResultBytes)));
  return passed;
}

std::function<std::string(std::uint64_t, std::uint64_t)> ArgumentPasser::result_reader(
    const Type& type) const {
  std::map<Address, std::string> places;
  for (std::uint64_t region = 0; region < memory_.regions; ++region)
    places[memory_.base(region)] = "mem";
  for (const DataSegment& block : arguments_.blocks) places[block.base] = "its argument";
  return [kind = type.kind, bytes = type.bytes, places](std::uint64_t x0,
                                                        std::uint64_t d0) -> std::string {
    if (kind == TypeKind::Float && bytes == 4)
      return fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(d0)));
    if (kind == TypeKind::Float) return bytes == 8 ? fmt::to_string(std::bit_cast<double>(d0)) : "";
    if (kind == TypeKind::Void || kind >= TypeKind::Vector || bytes == 0 || bytes > 8) return "";
    if (kind >= TypeKind::Pointer && layout::contains(x0)) {
      const auto after = places.upper_bound(x0);
      if (after == places.begin()) return "a pointer";
      return fmt::format("{}+{}", std::prev(after)->second, x0 - std::prev(after)->first);
    }
    const std::uint64_t unused = 64 - 8 * bytes;
    if (kind == TypeKind::Unsigned || kind == TypeKind::Bool)
      return fmt::to_string(x0 << unused >> unused);
    return fmt::to_string(static_cast<std::int64_t>(x0 << unused) >> unused);
  };
}

}  // namespace m1pmu

#include "snippet/functions/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "isa/emitter.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostArguments = 32;
constexpr int kResultAddressRegister = 8;
constexpr int kArgumentScratch = 9;

bool is_floating(const Argument& argument) {
  return argument.kind == Argument::Kind::Real || argument.kind == Argument::Kind::Float;
}

// `regions` counts the `mem` arguments so far.
Argument parse_argument(std::string_view text, const Symbols& symbols, std::uint64_t& regions) {
  const std::size_t plus = std::min(text.find('+'), text.size());
  const std::string word = to_lower(trim(text.substr(0, plus)));
  if (word == "mem" || (word == "same" && regions > 0)) {
    if (word == "mem") ++regions;
    const std::int64_t offset = plus < text.size() ? evaluate(text.substr(plus + 1), symbols) : 0;
    return {Argument::Kind::Pointer, offset, regions - 1, 0,
            offset == 0 ? word : fmt::format("{}+{}", word, offset)};
  }
  if (const std::optional<std::uint64_t> whole = parse_unsigned(text)) {
    return {.value = static_cast<std::int64_t>(*whole), .text = std::string(text)};
  }
  const std::string lower = to_lower(text);
  if (lower.find_first_of(".e") != std::string::npos && lower.find('x') == std::string::npos) {
    const bool is_float = lower.ends_with('f');
    if (const auto real = parse_real(text.substr(0, text.size() - (is_float ? 1 : 0)))) {
      return {is_float ? Argument::Kind::Float : Argument::Kind::Real, 0, 0, *real,
              std::string(text)};
    }
  }
  const std::int64_t value = evaluate(text, symbols);
  return {.value = value, .text = std::to_string(value)};
}

// The width of the numbers that an instruction takes from vector registers.
unsigned floating_source_bits(const Instruction& instruction) {
  if (const auto& access = instruction.memory; access && instruction.element_bits == 0) {
    return 8U * access->bytes / access->registers;
  }
  const bool is_scalar = (instruction.word & 0x5e000000) == 0x1e000000;
  if (!is_scalar) return instruction.element_bits;
  constexpr std::array kScalarBits = {32U, 64U, 128U, 16U};
  return kScalarBits.at(instruction.word >> 22 & 3);
}

// `vector` counts the floating-point arguments before it.
unsigned passed_bits(const Argument& argument, unsigned vector, const FunctionInputs& inputs) {
  const bool read_as_float = vector < kArgumentRegisters && inputs.widths.at(vector).contains(32) &&
                             !inputs.widths.at(vector).contains(64);
  return read_as_float || argument.kind == Argument::Kind::Float ? 32 : 64;
}

void warn_of_widths(const std::vector<Argument>& arguments, const FunctionInputs& inputs,
                    std::vector<std::string>& warnings) {
  unsigned vector = 0;
  for (const Argument& argument : arguments) {
    if (!is_floating(argument) || vector == kArgumentRegisters) continue;
    const std::set<unsigned>& read = inputs.widths.at(vector);
    const unsigned passed = passed_bits(argument, vector++, inputs);
    if (read.empty() && passed == 64) {
      warnings.push_back(
          fmt::format("the code does not show the type of the argument {0}, so it is passed as a "
                      "double; write {0}f for a float",
                      argument.text));
    } else if (!read.empty() && !read.contains(passed)) {
      warnings.push_back(
          fmt::format("the argument {} is passed in {} bits, but the function reads {}, and so "
                      "gets another number",
                      argument.text, passed, *read.rbegin()));
    }
  }
}

}  // namespace

std::vector<Argument> parse_arguments(std::string_view list, const Symbols& symbols) {
  std::vector<Argument> arguments;
  if (trim(list).empty()) return arguments;
  std::uint64_t regions = 0;
  for (const std::string_view text : split(list, ',')) {
    if (arguments.size() == kMostArguments) {
      throw Error(ErrorKind::Syntax, fmt::format("--args takes {} at most", kMostArguments));
    }
    try {
      arguments.push_back(parse_argument(trim(text), symbols, regions));
    } catch (const Error& error) {
      throw Error(
          ErrorKind::Syntax,
          fmt::format("--args takes numbers and 'mem', joined by commas, and {} is neither: {}",
                      quote(trim(text)), error.failure().message));
    }
  }
  return arguments;
}

void FunctionInputs::add(const PieceCode& code, std::uint64_t entry) {
  std::unordered_map<std::uint64_t, std::uint64_t> linked_targets;
  for (const Relocation& one : code.relocations) {
    if (one.target == Piece::Support) linked_targets[one.offset] = one.addend;
  }
  using Untouched = std::bitset<Register::kCount>;
  std::unordered_map<std::uint64_t, Untouched> seen;
  std::vector<std::pair<std::uint64_t, Untouched>> paths = {{entry, Untouched().set()}};
  while (!paths.empty()) {
    auto [offset, untouched] = paths.back();
    paths.pop_back();
    if (offset / kWordBytes >= code.words.size() || (untouched & ~seen[offset]).none()) continue;
    seen[offset] |= untouched;
    const Instruction instruction = decode(code.words[offset / kWordBytes]);
    for (const Register read : instruction.reads) {
      // Compilers fill a register field by field without clearing it first.
      if (!untouched[read.id] || instruction.accumulator == read) continue;
      result_address |= read == Register::x(kResultAddressRegister);
      if (read.number() >= kArgumentRegisters) continue;
      if (read.file() == RegisterFile::Integer) integers.set(read.number());
      if (read.file() != RegisterFile::Vector) continue;
      vectors.set(read.number());
      const unsigned bits = floating_source_bits(instruction);
      if (bits == 16 || bits == 32 || bits == 64) widths.at(read.number()).insert(bits);
    }
    for (const Register written : instruction.writes) untouched.reset(written.id);
    if (instruction.kind == Kind::Unknown) continue;
    if (instruction.is_direct_branch()) {
      const auto linked = linked_targets.find(offset);
      paths.emplace_back(
          linked != linked_targets.end() ? linked->second : offset + instruction.branch_offset,
          untouched);
    }
    if (instruction.branch == BranchKind::None || instruction.is_conditional_branch()) {
      paths.emplace_back(offset + kWordBytes, untouched);
    }
  }
}

Words load_arguments(const std::vector<Argument>& arguments, const FunctionInputs& inputs,
                     const MemoryPlan& memory) {
  constexpr std::uint32_t kMoveToDouble = 0x9e670000 | kArgumentScratch << 5;  // fmov dN, x9
  constexpr int kStackPointer = Register::kStackPointer;
  Words code;
  Emitter emit(code);
  unsigned integers = 0;
  unsigned vectors = 0;
  std::uint64_t stacked = 0;
  for (const Argument& argument : arguments) {
    std::uint64_t bits = argument.value;
    if (argument.kind == Argument::Kind::Pointer) bits += memory.base(argument.region);
    if (is_floating(argument)) {
      bits = passed_bits(argument, vectors, inputs) == 32
                 ? std::bit_cast<std::uint32_t>(static_cast<float>(argument.real))
                 : std::bit_cast<std::uint64_t>(argument.real);
    }
    if (!is_floating(argument) && integers < kArgumentRegisters) {
      emit.move(static_cast<int>(integers++), bits);
      continue;
    }
    emit.move(kArgumentScratch, bits);
    if (is_floating(argument) && vectors < kArgumentRegisters) {
      code.push_back(kMoveToDouble | vectors++);
    } else {
      emit.store(kArgumentScratch, kStackPointer, stacked++ * sizeof bits);
    }
  }
  // Otherwise each call would find there what the one before had left.
  for (unsigned number = 0; number < kArgumentRegisters; ++number) {
    if (number >= integers && inputs.integers[number]) emit.move(static_cast<int>(number), 0);
    if (number >= vectors && inputs.vectors[number]) emit.clear_vector(static_cast<int>(number));
  }
  if (inputs.result_address) emit.move(kResultAddressRegister, layout::kStackPointer + kKiB);
  return code;
}

std::vector<std::string> argument_warnings(const std::vector<Argument>& arguments,
                                           const FunctionInputs& inputs) {
  const auto floating = std::count_if(arguments.begin(), arguments.end(), is_floating);
  const auto wanted = [](const auto& registers) { return std::bit_width(registers.to_ulong()); };
  std::vector<std::string> warnings;
  if (const auto given = std::ssize(arguments) - floating;
      std::cmp_greater(wanted(inputs.integers), given)) {
    warnings.push_back(fmt::format("the function takes {}, and --args gives {}; the rest are 0",
                                   count_of(wanted(inputs.integers), "integer or pointer argument"),
                                   given));
  }
  if (std::cmp_greater(wanted(inputs.vectors), floating)) {
    warnings.push_back(fmt::format(
        "the function takes {}, and --args gives {}; the rest are 0. Write one with a point, as "
        "2.0: a plain 2 goes to the next integer argument",
        count_of(wanted(inputs.vectors), "floating-point argument"), floating));
  }
  warn_of_widths(arguments, inputs, warnings);
  return warnings;
}

}  // namespace m1pmu

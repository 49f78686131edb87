#include "snippet/generate/fusion_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/generate/test_writer.h"

namespace m1pmu {
namespace {

constexpr unsigned kFirstOfHarness = 26;
constexpr unsigned kLastOfHarness = 28;
// A pointer starts this far into the memory, which leaves room for the most negative offset below
// it and for the largest offset above it.
constexpr std::uint64_t kFusionPointerOffset = 4 * kKiB;
constexpr std::uint64_t kFusionMemoryBytes = 80 * kKiB;
// The filler stores write to a cache line that nothing else uses. The fillers cycle through
// kFillerResults destinations.
constexpr unsigned kFillerStoreOffset = 1024;
constexpr unsigned kFillerResults = 4;

// Adds a target to a branch that has none. Users may leave it out, since it makes no difference to
// fusion.
std::string with_branch_target(const std::string& text) {
  Statement statement = parse_statement(text);
  statement.operands.emplace_back(".+4");
  const std::size_t wanted = statement.mnemonic.starts_with("tb")   ? 3
                             : statement.mnemonic.starts_with("cb") ? 2
                                                                    : 1;
  const bool lacked_one = statement.is_direct_branch() && statement.operands.size() == wanted;
  return lacked_one ? statement.text() : text;
}

// If `word` names sp or a register of the harness (x26 to x28), returns its number. A test must not
// change those.
std::optional<unsigned> harness_register_named(std::string_view word) {
  if (word == "sp" || word == "wsp") return Register::kStackPointer;
  if (!word.starts_with('x') && !word.starts_with('w')) return std::nullopt;
  const std::uint64_t number = parse_unsigned(word.substr(1)).value_or(0);
  if (number < kFirstOfHarness || number > kLastOfHarness) return std::nullopt;
  return number;
}

Register register_of_text(const NamedRegister& named) {
  return named.file() == RegisterFile::Integer ? Register::x(named.number)
                                               : Register::v(named.number);
}

// For an instruction whose result is used as an address, the input that must hold the pointer.
std::optional<Register> pointer_input_of(const Instruction& instruction) {
  if (instruction.accumulator) return instruction.accumulator;
  if (instruction.memory || instruction.reads.empty()) return std::nullopt;
  return instruction.reads[0];
}

}  // namespace

FusionWriter::FusionWriter(const std::vector<std::string>& instructions, WordCache& words) {
  read_instructions(instructions, words);
  integers_ = take(RegisterFile::Integer);
  vectors_ = take(RegisterFile::Vector);
  for (unsigned count = 0; count < kFillerResults; ++count) {
    integer_results_.push_back(take(RegisterFile::Integer));
    vector_results_.push_back(take(RegisterFile::Vector));
  }
  // The `cmn` sets the flags to "not equal".
  setup_ = {fmt::format("mov x{}, #0", integers_), fmt::format("movi v{}.2d, #0", vectors_),
            fmt::format("cmn x{}, #1", integers_)};
  plan_inputs();
}

void FusionWriter::read_instructions(const std::vector<std::string>& instructions,
                                     WordCache& words) {
  std::vector<std::string> typed;
  for (const std::string& instruction : instructions) {
    typed.push_back(to_lower(with_branch_target(instruction)));
    const InstructionText text(typed.back());
    // Assemble the text as typed first, because renaming could hide a mistake in it.
    words.words_of({text.text()});
    for (const NamedRegister& named : text.registers()) {
      taken_ |= std::uint64_t{1} << register_of_text(named).id;
    }
  }
  std::map<unsigned, unsigned> renamed;
  for (const std::string& text : typed) {
    std::string line;
    const char* copied = text.data();
    for (const std::string_view word : identifiers_in(text)) {
      const std::optional<unsigned> number = harness_register_named(word);
      if (!number) continue;
      if (!renamed.contains(*number)) renamed[*number] = take(RegisterFile::Integer);
      line.append(copied, word.data());
      line += fmt::format("{}{}", word.starts_with('w') ? 'w' : 'x', renamed[*number]);
      copied = word.data() + word.size();
    }
    lines_.push_back(texts_.emplace_back(line + copied).text());
  }
  code_ = words.words_of(lines_);
  for (const std::uint32_t word : code_) {
    const Instruction& instruction = decoded_.emplace_back(decode(word));
    if (instruction.is_indirect_branch()) {
      throw Error(ErrorKind::Refused,
                  "an indirect branch cannot be tested, since it would leave the test; time such "
                  "code with 'm1pmu measure --asm'");
    }
    for (const RegisterList* list : {&instruction.reads, &instruction.writes}) {
      for (const Register each : *list) {
        if (each != Register::flags()) taken_ |= std::uint64_t{1} << each.id;
      }
    }
  }
}

// Reserves a free register. It searches from the highest number down. Users seldom name those
// registers, so most pairs get the same fillers.
unsigned FusionWriter::take(RegisterFile file) {
  const bool integer = file == RegisterFile::Integer;
  for (unsigned number = integer ? kFirstOfHarness : Register::kFirstVector; number-- > 0;) {
    const std::uint64_t bit = std::uint64_t{1}
                              << (integer ? Register::x(number) : Register::v(number)).id;
    if ((taken_ & bit) != 0) continue;
    taken_ |= bit;
    return number;
  }
  throw Error(ErrorKind::Refused, "its tests would need more registers than there are");
}

void FusionWriter::plan_inputs() {
  const Instruction& first = decoded_.front();
  std::set<std::uint8_t> pointers;
  bool loads_pointer = false;
  for (const Instruction& instruction : decoded_) {
    const std::optional<MemoryAccess>& access = instruction.memory;
    if (!access || access->addressing == Addressing::Literal) continue;
    if (&instruction == &first || !first.writes.contains(access->base)) {
      pointers.insert(access->base.id);
    } else if (const std::optional<Register> source = pointer_input_of(first)) {
      pointers.insert(source->id);
    } else {
      loads_pointer = first.memory && first.memory->loaded.contains(access->base);
    }
  }
  std::set<std::uint8_t> planned;
  for (const Instruction& instruction : decoded_) {
    for (const Register input : instruction.reads) {
      if (!planned.insert(input.id).second) continue;
      const bool changes = std::ranges::any_of(
          decoded_, [&](const Instruction& each) { return each.writes.contains(input); });
      plan_input(input, pointers.contains(input.id), changes);
    }
    for (const Register result : instruction.writes) planned.insert(result.id);
  }
  // The first instruction loads the second one's address. So the set-up stores a pointer there,
  // with the store that matches the load.
  if (loads_pointer && lines_.front().starts_with("ld")) {
    std::vector<unsigned> numbers;
    for (const NamedRegister& named : texts_.front().registers()) {
      numbers.push_back(named.place == Place::Plain ? integer_results_.front() : named.number);
    }
    setup_.push_back(
        fmt::format("add x{}, x28, #{}", integer_results_.front(), kFusionPointerOffset));
    setup_.push_back("st" + texts_.front().text(numbers).substr(2));
  }
}

// Sets up an input, and restores it in each repetition if the instructions change it. So no
// repetition depends on the one before, a branch always goes the same way, and an address does not
// move. Later inputs get larger values, which keeps a division's quotient small and the division
// fast.
void FusionWriter::plan_input(Register input, bool is_pointer, bool changes) {
  if (input == Register::flags()) {
    if (changes) renewals_.emplace_back(ExecutionUnit::Integer, setup_.at(2));
    return;
  }
  const bool integer = input.file() == RegisterFile::Integer;
  if (integer && harness_register_named(integer_name(input.number()))) {
    throw Error(ErrorKind::Refused,
                "it reads a register of the harness; spell it with its mnemonic");
  }
  const auto set = [&](unsigned number) {
    setup_.push_back(!integer     ? fmt::format("fmov v{}.4s, #1.0", number)
                     : is_pointer ? fmt::format("add x{}, x28, #{}", number, kFusionPointerOffset)
                                  : fmt::format("mov x{}, #{}", number, next_value_));
  };
  set(input.number());
  if (changes) {
    const unsigned source = take(input.file());
    set(source);
    renewals_.emplace_back(
        integer ? ExecutionUnit::Integer : ExecutionUnit::Simd,
        integer ? fmt::format("sub x{}, x{}, x{}", input.number(), source, integers_)
                : fmt::format("sub v{}.4s, v{}.4s, v{}.4s", input.number(), source, vectors_));
  }
  ++next_value_;
}

// Each filler is an instruction that can run on as many pipes of its unit as any other, and that no
// core is known to eliminate at rename.
std::string FusionWriter::filler(ExecutionUnit unit, unsigned index) const {
  const unsigned turn = index % kFillerResults;
  switch (unit) {
    case ExecutionUnit::Integer:
      return fmt::format("sub x{}, x28, x{}", integer_results_[turn], integers_);
    case ExecutionUnit::Load:
      return fmt::format("ldr x{}, [x28, #{}]", integer_results_[turn], 8 * turn);
    case ExecutionUnit::Store:
      return fmt::format("str x{}, [x28, #{}]", integers_, kFillerStoreOffset + 8 * turn);
    case ExecutionUnit::Simd:
      break;
  }
  return fmt::format("add v{0}.4s, v{1}.4s, v{1}.4s", vector_results_[turn], vectors_);
}

std::vector<InstructionTest> FusionWriter::tests(ExecutionUnit unit, unsigned length) const {
  // At least one filler stands between the restoring instructions and the pair, so that they cannot
  // fuse with it.
  constexpr std::size_t kFewestFillers = 3;
  const std::size_t others = renewals_.size() + lines_.size();
  const std::size_t fillers = std::max<std::size_t>(length, others + kFewestFillers) - others;
  InstructionTest around{.setup = setup_};
  Mix& mix = around.purpose.mix = {.blocker = std::string(name_of(unit))};
  for (const auto& [renewing_unit, line] : renewals_) {
    around.body.push_back(line);
    mix.blocker_copies += renewing_unit == unit ? 1 : 0;
  }
  for (unsigned index = 0; index < fillers; ++index) around.body.push_back(filler(unit, index));
  mix.blocker_copies += fillers;
  const bool accesses = unit == ExecutionUnit::Load || unit == ExecutionUnit::Store ||
                        std::ranges::any_of(decoded_, [](auto& each) { return !!each.memory; });
  around.memory_bytes = accesses ? kFusionMemoryBytes : 0;

  std::vector<InstructionTest> tests;
  const auto add = [&](TestRole role) -> std::vector<std::string>& {
    tests.push_back(around);
    tests.back().purpose.role = role;
    return tests.back().body;
  };
  // In these tests the last filler stands between the two instructions, so that they cannot fuse.
  const auto add_apart = [&](TestRole role) -> std::vector<std::string>& {
    std::vector<std::string>& body = add(role);
    body.insert(body.end() - 1, lines_.front());
    if (lines_.size() > 1) body.push_back(lines_.back());
    return body;
  };
  if (lines_.size() > 1) {
    std::vector<std::string>& body = add(TestRole::Together);
    body.insert(body.end() - 1, lines_.begin(), lines_.end());
  }
  add_apart(TestRole::Apart);
  add_apart(TestRole::Lighter).at(renewals_.size()) = "nop";
  add(TestRole::LeftOut);
  return tests;
}

}  // namespace m1pmu

#include "snippet/generate/test_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.h"
#include "isa/encoding.h"

namespace m1pmu {
namespace {

constexpr unsigned kFlagsShift = 28;
constexpr std::uint64_t kFlagSettings = 16;
constexpr unsigned kOriginShift = 12;  // `add` takes a large constant only as a multiple of 2^12

Error too_few_registers() {
  return {ErrorKind::Refused, "its tests would need more registers than there are"};
}

// A value that makes a conditional branch go the wanted way. It is for NZCV or, if the branch tests
// a register, for that register.
std::optional<std::uint64_t> value_for_branch(const Instruction& branch, bool taken) {
  for (std::uint64_t setting = 0; setting < kFlagSettings; ++setting) {
    const std::uint64_t value =
        branch.branch == BranchKind::OnFlags ? setting << kFlagsShift : -(setting % 2);
    if (branch_is_taken(branch, [&](Register) { return value; }) == taken) return value;
  }
  return std::nullopt;
}

std::uint64_t shortening_of(const Form& form) {
  // `wfe` and `wfi` may sleep until the kernel's next timer event.
  if (form.mnemonic.starts_with("wf")) return 200;
  switch (form.instruction.kind) {
    case Kind::Barrier:
    case Kind::System:
    case Kind::Atomic:
    case Kind::Branch:  // a short loop fits in the smallest branch target buffer
      return 4;
    default:
      return 1;
  }
}

// Atomics on one address wait for each other, so each copy gets a cache line of its own.
bool is_atomic_address(const Form& form, const Operand& operand) {
  return form.instruction.kind == Kind::Atomic && operand.place == Place::Base;
}

std::optional<std::size_t> signed_operand_of(const Form& form) {
  const Instruction& instruction = form.instruction;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    const Operand& operand = form.operands[i];
    if (instruction.operation == Operation::PointerAuthenticate && operand.written) return i;
    if (instruction.authenticates && operand.place == Place::Base) return i;
  }
  return std::nullopt;
}

}  // namespace

std::string integer_name(unsigned number) {
  return number == Register::kStackPointer ? "sp" : fmt::format("x{}", number);
}

std::string signing_for_load(const Form& form, unsigned pointer) {
  const bool key_b = encoding::Word(form.instruction.word).bit(23);
  return fmt::format("pacdz{} x{}", key_b ? 'b' : 'a', pointer);
}

std::vector<Values> values_worth_timing(const Form& form) {
  const Instruction& instruction = form.instruction;
  if (instruction.operation == Operation::Divide ||
      instruction.operation == Operation::FloatDivide ||
      instruction.operation == Operation::FloatSquareRoot) {
    return {Values::Fast, Values::Slow};
  }
  if (instruction.is_conditional_branch() && !instruction.reads.empty() &&
      value_for_branch(instruction, false)) {
    return {Values::NotTaken, Values::Taken};
  }
  return {Values::Usual};
}

TestWriter::TestWriter(const Form& form, Values values, RegisterPool pool, InstructionTest& test)
    : form_(form),
      values_(values),
      pool_(pool),
      test_(test),
      signed_operand_(signed_operand_of(form)) {
  for (const Operand& operand : form.operands) {
    if (!operand.fixed || operand.file() == RegisterFile::Flags) continue;
    (operand.file() == RegisterFile::Integer ? pool_.integers : pool_.vectors) &=
        ~(1U << operand.named.number());
  }
  test.shortening = std::max(test.shortening, shortening_of(form));
  plan_addresses();
  if (signed_operand_ && form.operands[*signed_operand_].written) {
    signed_source_ = spare(RegisterFile::Integer);
  }
}

// Sizes the test's memory. An address that is written back moves in each repetition, so the run is
// limited to keep it within the smallest L1D, unless that would leave too few repetitions.
void TestWriter::plan_addresses() {
  constexpr std::int64_t kWalkBytes = 32 * kKiB;
  constexpr std::int64_t kFewestRepetitions = 128;
  constexpr std::int64_t kRoomAround = 16 * kKiB;
  constexpr std::int64_t kLargestGuessedStep = 256;
  constexpr std::int64_t kLargestGuessedOffset = 64 * kKiB;
  const auto base = std::find_if(form_.operands.begin(), form_.operands.end(),
                                 [](const Operand& one) { return one.place == Place::Base; });
  if (base == form_.operands.end()) return;
  const std::optional<MemoryAccess>& access = form_.instruction.memory;
  std::int64_t reach = access ? access->offset : kLargestGuessedOffset;
  if (base->written && !signed_operand_) {
    const std::int64_t step = access ? access->offset : kLargestGuessedStep;
    if (step != 0) {
      const std::int64_t repetitions = std::max(kFewestRepetitions, kWalkBytes / std::abs(step));
      test_.most_repetitions = std::min<std::uint64_t>(test_.most_repetitions, repetitions);
      reach = step * repetitions;
    }
  }
  const std::uint64_t below = reach < 0 || !access ? std::abs(reach) : 0;
  origin_ = (below + (1U << kOriginShift) - 1) >> kOriginShift << kOriginShift;
  test_.memory_bytes = std::max<std::uint64_t>(
      test_.memory_bytes, origin_ + std::max<std::int64_t>(reach, 0) + kRoomAround);
}

std::optional<unsigned> TestWriter::take(RegisterFile file, unsigned count) {
  const bool integer = file == RegisterFile::Integer;
  std::uint32_t& free = integer ? pool_.integers : pool_.vectors;
  const std::uint32_t run = (1U << count) - 1;
  // A pair of integer registers must start at an even number.
  for (unsigned first = 0; first + count <= Register::kFirstVector; first += integer ? count : 1) {
    if ((free >> first & run) != run) continue;
    free &= ~(run << first);
    return first;
  }
  return std::nullopt;
}

unsigned TestWriter::spare(RegisterFile file) {
  if (const std::optional<unsigned> number = take(file, 1)) return *number;
  throw too_few_registers();
}

std::optional<Binding> TestWriter::bind_one(const std::vector<Binding>& earlier) {
  const std::vector<Operand>& operands = form_.operands;
  Binding binding(operands.size());
  for (std::size_t first = 0, count = 0; first < operands.size(); first += count) {
    const Operand& operand = operands[first];
    count = 1;
    while (!operand.fixed && first + count < operands.size() && operands[first + count].follows) {
      ++count;
    }
    std::optional<unsigned> number;
    if (operand.fixed) {
      number = operand.named.number();
    } else if (!earlier.empty() && !operand.written && !is_atomic_address(form_, operand)) {
      number = earlier.front()[first];
    } else {
      number = take(operand.file(), count);
    }
    if (!number) return std::nullopt;
    for (unsigned i = 0; i < count; ++i) binding[first + i] = *number + i;
  }
  return binding;
}

std::vector<Binding> TestWriter::bind(std::size_t most) {
  std::vector<Binding> bindings;
  while (bindings.size() < most) {
    std::optional<Binding> binding = bind_one(bindings);
    if (!binding) break;
    bindings.push_back(std::move(*binding));
  }
  if (bindings.empty()) throw too_few_registers();
  return bindings;
}

void TestWriter::add_setup(const std::string& line) { test_.setup.push_back(line); }

void TestWriter::set_up(const Binding& binding) {
  const bool again = !set_up_.empty();
  bool first_input = true;
  for (std::size_t i = 0; i < binding.size(); ++i) {
    const Operand& operand = form_.operands[i];
    const auto id =
        static_cast<std::uint8_t>(operand.named.id - operand.named.number() + binding[i]);
    if (!operand.read || !set_up_.insert(id).second) continue;
    if (operand.file() == RegisterFile::Integer) set_up_integer(operand, binding[i], first_input);
    if (operand.file() == RegisterFile::Vector) set_up_vector(operand, binding[i], first_input);
    if (operand.file() == RegisterFile::Flags) set_up_flags();
    first_input = false;
  }
  if (!again) sign_pointer(binding);
}

void TestWriter::set_up_integer(const Operand& operand, unsigned number, bool first_input) {
  const Instruction& instruction = form_.instruction;
  if (operand.place == Place::Base) {
    constexpr std::uint64_t kLongestLineBytes = 128;
    const std::uint64_t start =
        is_atomic_address(form_, operand) ? bases_++ * kLongestLineBytes : origin_;
    add_setup(start == 0 ? fmt::format("mov {}, x28", integer_name(number))
                         : fmt::format("add {}, x28, #{}", integer_name(number), start));
    return;
  }
  if (number == Register::kStackPointer) return;
  std::int64_t value = number + 1;
  // Zero is a safe index and a safe value for a system register. It also equals the memory's
  // contents, so a compare-and-swap always succeeds.
  if (operand.is_address() || instruction.operation == Operation::WriteSystem ||
      instruction.operation == Operation::CompareAndSwap) {
    value = 0;
  } else if (values_ == Values::Fast) {
    value = first_input ? 1 : 3;  // the quotient is 0, so the divider finishes early
  } else if (values_ == Values::Slow) {
    const std::int64_t largest = instruction.register_bits == 64 ? INT64_MAX : INT32_MAX;
    value = first_input ? largest : 3;
  } else if (values_ != Values::Usual) {
    value = static_cast<std::int64_t>(
        value_for_branch(instruction, values_ == Values::Taken).value_or(0));
  }
  add_setup(fmt::format("mov x{}, #{}", number, value));
}

// Floating-point inputs are 1.0, because a chain of products or quotients of 1.0 never overflows or
// becomes subnormal. The slow values are the square roots of 7 and 3, whose full mantissas keep a
// divider from finishing early.
void TestWriter::set_up_vector(const Operand& operand, unsigned number, bool first_input) {
  const bool floating = form_.mnemonic.starts_with('f') || values_ != Values::Usual;
  const std::string lanes = operand.element == 'd' ? "2d" : operand.element == 'h' ? "8h" : "4s";
  if (!floating) {
    add_setup(fmt::format("movi v{}.16b, #{}", number, number + 1));
  } else if (values_ == Values::Slow) {
    add_setup(fmt::format("fmov v{}.{}, #{}.0", number, lanes, first_input ? 7 : 3));
    add_setup(fmt::format("fsqrt v{0}.{1}, v{0}.{1}", number, lanes));
  } else {
    add_setup(fmt::format("fmov v{}.{}, #1.0", number, lanes));
  }
}

void TestWriter::set_up_flags() {
  if (values_ != Values::Taken && values_ != Values::NotTaken) return;
  const unsigned scratch = spare(RegisterFile::Integer);
  add_setup(fmt::format("mov x{}, #{:#x}", scratch,
                        value_for_branch(form_.instruction, values_ == Values::Taken).value_or(0)));
  add_setup(fmt::format("msr nzcv, x{}", scratch));
}

// Signs the pointer that the form authenticates, since later cores trap if authentication fails.
void TestWriter::sign_pointer(const Binding& binding) {
  if (!signed_operand_) return;
  const unsigned pointer = binding[*signed_operand_];
  if (form_.instruction.memory) {
    add_setup(signing_for_load(form_, pointer));
  } else {
    const std::string line = form_.line(binding);
    if (!line.starts_with("aut")) {
      throw Error(ErrorKind::Refused, "its pointer cannot be signed; spell it with its mnemonic");
    }
    add_setup(fmt::format("mov x{}, x28", pointer));
    add_setup("pac" + line.substr(3));
  }
  if (signed_source_) add_setup(fmt::format("mov x{}, x{}", *signed_source_, pointer));
}

std::optional<unsigned> TestWriter::renewed_from(std::size_t operand) const {
  return operand == signed_operand_ ? signed_source_ : std::nullopt;
}

std::vector<std::string> TestWriter::renew_destinations(const Binding& binding) const {
  std::vector<std::string> lines;
  if (form_.instruction.is_indirect_branch()) return lines;
  for (std::size_t i = 0; i < binding.size(); ++i) {
    const Operand& operand = form_.operands[i];
    if (!operand.accumulates() || renewed_from(i)) continue;
    if (operand.file() == RegisterFile::Vector) {
      lines.push_back(fmt::format("movi v{}.2d, #0", binding[i]));
    } else if (operand.named == Register::sp()) {
      lines.emplace_back("mov sp, x28");
    } else if (operand.file() == RegisterFile::Integer) {
      lines.push_back(fmt::format("mov x{}, #0", binding[i]));
    }
  }
  return lines;
}

// The instructions that give an indirect branch its target, which is the next instruction. A return
// also needs a matching call, or it would be mispredicted.
std::vector<std::string> TestWriter::lead_to_branch(const Binding& binding,
                                                    bool with_branch) const {
  const Instruction& instruction = form_.instruction;
  const encoding::Word word(instruction.word);
  const char key = word.bit(10) ? 'b' : 'a';
  const auto name_of_read = [&](std::size_t index) -> std::string {
    for (std::size_t i = 0; i < binding.size() && index < instruction.reads.size(); ++i) {
      if (form_.operands[i].named == instruction.reads[index]) return integer_name(binding[i]);
    }
    throw Error(ErrorKind::Refused, "it branches to address 0; name a register for its target");
  };
  const std::string target = name_of_read(0);
  std::vector<std::string> lines;
  if (instruction.branch == BranchKind::Return && target != "x30") {
    lines.push_back(fmt::format("mov {}, x30", target));
  }
  if (instruction.authenticates) {
    lines.push_back(instruction.reads.size() > 1
                        ? fmt::format("paci{} {}, {}", key, target, name_of_read(1))
                        : fmt::format("paciz{} {}", key, target));
  }
  const std::size_t past_branch = (lines.size() + 2) * kInstructionBytes;
  if (instruction.branch != BranchKind::Return) {
    lines.insert(lines.begin(), fmt::format("adr {}, .+{}", target, past_branch));
  } else if (with_branch) {
    lines.insert(lines.begin(), {"bl .+8", fmt::format("b .+{}", past_branch)});
  } else {
    lines.insert(lines.begin(), {"bl .+4", "b .+4"});
  }
  return lines;
}

std::vector<std::string> TestWriter::companions(const Binding& binding) const {
  if (form_.instruction.is_indirect_branch()) return lead_to_branch(binding, false);
  if (!signed_source_ || !signed_operand_) return {};
  return {fmt::format("eor x{}, x{}, xzr", binding[*signed_operand_], *signed_source_)};
}

std::vector<std::string> TestWriter::copy(const Binding& binding) const {
  std::vector<std::string> lines =
      form_.instruction.is_indirect_branch() ? lead_to_branch(binding, true) : companions(binding);
  lines.push_back(form_.line(binding));
  return lines;
}

}  // namespace m1pmu

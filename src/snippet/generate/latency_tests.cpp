// A latency test is a dependency chain: one result of the instruction leads back to one of its
// inputs, directly or through helper instructions. The latency is the time of one link, less that
// of its helpers.

#include <fmt/format.h>

#include <array>

#include "snippet/generate/test_writer.h"
#include "snippet/generate/tests.h"

namespace m1pmu {
namespace {

// Whether the architecture makes a result depend on an input. Timing any other pair would show
// only how fast the helpers run.
bool depends_on(const Form& form, std::size_t output, std::size_t input) {
  const Operand& to = form.operands[output];
  const Operand& from = form.operands[input];
  if (!to.written || !from.read || form.instruction.kind == Kind::Branch) return false;
  if (to.place == Place::Base) return output == input || from.place == Place::Step;
  const std::optional<MemoryAccess>& access = form.instruction.memory;
  if (from.is_address()) return from.place != Place::Step;
  return !access || (output == input && access->layout == Layout::Lane);
}

// Whether the core may eliminate the instruction at rename. A chain of such moves would measure the
// core's width and not a latency, so it needs a helper.
bool may_be_eliminated(const Form& form) {
  const Operation operation = form.instruction.operation;
  return operation == Operation::Move || operation == Operation::VectorMove ||
         form.mnemonic == "mov" || form.mnemonic == "fmov";
}

// Whether the result is a whole 64-bit value from memory, which could be the base address of the
// next copy of the load.
bool can_chase(const Form& form, std::size_t output, std::size_t input) {
  const Instruction& load = form.instruction;
  const Operand& to = form.operands[output];
  const Operand& from = form.operands[input];
  return load.kind == Kind::Load && load.memory && !load.authenticates &&
         load.memory->bytes == load.memory->registers * sizeof(std::uint64_t) && to.written &&
         to.file() == RegisterFile::Integer && to.place == Place::Plain && !to.fixed &&
         !from.fixed && from.place == Place::Base &&
         load.memory->loaded.size() == load.memory->registers;
}

class ChainWriter {
 public:
  ChainWriter(const Form& form, Values values, std::size_t output, std::size_t input)
      : form_(form),
        values_(values),
        output_(output),
        input_(input),
        to_(form.operands[output]),
        from_(form.operands[input]),
        test_{.purpose = {.role = TestRole::Latency,
                          .values = values,
                          .operands_assumed = form.guessed(),
                          .input = {static_cast<unsigned>(input + 1), from_.name},
                          .output = {static_cast<unsigned>(output + 1), to_.name}}},
        writer_(form, values == Values::Chased ? Values::Usual : values, kWholePool, test_),
        binding_(writer_.bind(1).front()) {}

  InstructionTest write() && {
    if (output_ != input_ && (to_.named == Register::sp() || from_.named == Register::sp())) {
      test_.gap = "no helper of known latency reads or writes the stack pointer";
      return std::move(test_);
    }
    if (form_.instruction.kind == Kind::Store && to_.place != Place::Base) {
      test_.gap = "a store-exclusive fails unless it follows a load-exclusive";
      return std::move(test_);
    }
    if (values_ == Values::Chased) {
      chase_pointers();
      return std::move(test_);
    }
    const bool direct = can_share_register();
    if (direct && output_ != input_ && to_.accumulates()) {
      take_turns();
      return std::move(test_);
    }
    if (direct) binding_[output_] = binding_[input_];
    writer_.set_up(binding_);
    test_.body = writer_.copy(binding_);
    if (to_.place == Place::Base) lengthen_write_back();
    if (!direct) lead_back();
    return std::move(test_);
  }

 private:
  bool must_keep_value() const {
    return from_.is_address() || values_ != Values::Usual ||
           form_.instruction.operation == Operation::PointerAuthenticate;
  }

  bool can_share_register() const {
    if (output_ == input_) return !writer_.renewed_from(input_);
    return to_.file() == from_.file() && !to_.fixed && !from_.fixed && to_.place == Place::Plain &&
           !must_keep_value() && !may_be_eliminated(form_);
  }

  // For an instruction whose destination is also an input. Using one register for it and for the
  // input under test would time the slower of the two paths. So two copies feed each other, and the
  // destination of each is zeroed first.
  void take_turns() {
    Binding other = writer_.bind(1).front();
    binding_[output_] = other[input_];
    other[output_] = binding_[input_];
    for (const Binding& binding : {binding_, other}) {
      writer_.set_up(binding);
      for (const std::string& line : writer_.renew_destinations(binding))
        test_.body.push_back(line);
      test_.body.push_back(form_.line(binding));
    }
    test_.copies = 2;
  }

  // A core may forward a loaded pointer to another load sooner than to an ALU helper. So here two
  // copies of the load feed each other directly, along a ring of pointers. The ring has no constant
  // stride and a prime length, so no copy in the loop sees the same address or value twice running,
  // and a predictor cannot break the chain.
  void chase_pointers() {
    constexpr std::array kRing = {0, 9, 3, 4, 12, 1, 7, 11, 6, 2, 10, 8, 5};
    constexpr int kNodeBytes = 64;
    const MemoryAccess& access = form_.instruction.memory.value();
    Binding other = writer_.bind(1).front();
    binding_[output_] = other[input_];
    other[output_] = binding_[input_];
    for (const Binding& binding : {binding_, other}) {
      writer_.set_up(binding);
      test_.body.push_back(form_.line(binding));
    }
    test_.copies = 2;
    test_.most_repetitions = InstructionTest().most_repetitions;

    const unsigned start = binding_[input_];
    const unsigned slots = writer_.spare(RegisterFile::Integer);
    const unsigned next = writer_.spare(RegisterFile::Integer);
    const int offset = (access.addressing == Addressing::PostIndex ? 0 : access.offset) +
                       static_cast<int>(output_ * sizeof(std::uint64_t));
    test_.setup.push_back(fmt::format("mov x{}, #{}", slots, offset));
    test_.setup.push_back(fmt::format("add x{0}, x{0}, x{1}", slots, start));
    for (std::size_t i = 0; i < kRing.size(); ++i) {
      test_.setup.push_back(fmt::format("add x{}, x{}, #{}", next, start,
                                        kRing[(i + 1) % kRing.size()] * kNodeBytes));
      test_.setup.push_back(fmt::format("str x{}, [x{}, #{}]", next, slots, kRing[i] * kNodeBytes));
    }
  }

  void add(Helper helper, const std::string& line) {
    test_.body.push_back(line);
    test_.helpers.push_back(helper);
  }

  void add_xor(RegisterFile file, unsigned result, unsigned first, unsigned second) {
    if (file == RegisterFile::Integer) {
      add(Helper::IntegerLogic, fmt::format("eor x{}, x{}, x{}", result, first, second));
    } else {
      add(Helper::VectorLogic, fmt::format("eor v{}.16b, v{}.16b, v{}.16b", result, first, second));
    }
  }

  // The write-back of an address is quicker than the transfer of the data. A chain through the
  // address alone might therefore be limited by the throughput, so helpers make it longer.
  void lengthen_write_back() {
    const std::optional<MemoryAccess>& access = form_.instruction.memory;
    if (!access || to_.named == Register::sp()) return;
    for (int helper = 0; helper < 2 * access->registers; ++helper) {
      add(Helper::IntegerLogic, fmt::format("eor x{0}, x{0}, xzr", binding_[output_]));
    }
  }

  void lead_back() {
    const unsigned out = binding_[output_];
    const unsigned in = binding_[input_];
    const bool integer_result = to_.file() == RegisterFile::Integer;
    if (must_keep_value()) {
      lead_back_unchanged();
    } else if (to_.file() == from_.file()) {
      add_xor(to_.file(), in, out, writer_.spare(to_.file()));
    } else if (to_.file() == RegisterFile::Flags && from_.file() == RegisterFile::Integer) {
      add(Helper::FlagsToInteger, fmt::format("cset x{}, cc", in));
    } else if (to_.file() == RegisterFile::Flags) {
      add(Helper::FlagsToVector,
          fmt::format("fcsel d{0}, d{1}, d{1}, eq", in, writer_.spare(RegisterFile::Vector)));
    } else if (from_.file() == RegisterFile::Flags && integer_result) {
      add(Helper::IntegerToFlags, fmt::format("tst x{}, #1", out));
    } else if (from_.file() == RegisterFile::Flags) {
      add(Helper::VectorToFlags,
          fmt::format("fcmp d{}, d{}", out, writer_.spare(RegisterFile::Vector)));
    } else if (integer_result) {
      add(Helper::IntegerToVector, fmt::format("fmov d{}, x{}", in, out));
    } else {
      add(Helper::VectorToInteger, fmt::format("fmov x{}, d{}", in, out));
    }
  }

  // The register that the chain must feed. If each copy restores the input from another register,
  // it is that register, and the restoring instruction counts as a helper.
  unsigned renewed_input() {
    const std::optional<unsigned> source = writer_.renewed_from(input_);
    if (source) test_.helpers.push_back(Helper::IntegerLogic);
    return source.value_or(binding_[input_]);
  }

  // Makes the input depend on the result without changing its value, by two exclusive ors with the
  // result.
  void lead_back_unchanged() {
    unsigned result = binding_[output_];
    if (to_.file() != from_.file()) {
      const unsigned moved = writer_.spare(RegisterFile::Integer);
      add(Helper::VectorToInteger, fmt::format("fmov x{}, d{}", moved, result));
      result = moved;
    }
    if (form_.instruction.kind == Kind::Atomic) {
      cycle_address(result);
      return;
    }
    if (from_.is_address() && to_.place != Place::Base) {
      scatter_address(result);
      return;
    }
    const unsigned kept = renewed_input();
    add_xor(from_.file(), kept, kept, result);
    add_xor(from_.file(), kept, kept, result);
  }

  // The chain for an atomic. Atomics wait for each other, most of all on one address. So the
  // address cycles through 16 cache lines, and there are enough helpers to outlast that wait. Only
  // the atomic's result links one repetition's helpers to the next. A core that predicted that
  // result would therefore show an obviously broken chain, and not a plausible short latency.
  void cycle_address(unsigned result) {
    constexpr int kHelpers = 24;  // an even number, so that the address ends as it began
    const unsigned step = writer_.spare(RegisterFile::Integer);
    const unsigned line = writer_.spare(RegisterFile::Integer);
    const unsigned address = binding_[input_];
    test_.body.push_back(fmt::format("add x{0}, x{0}, #128", step));
    test_.body.push_back(fmt::format("and x{0}, x{0}, #0x780", step));
    test_.body.push_back(fmt::format("add x{}, x28, x{}", line, step));
    for (int helper = 1; helper < kHelpers; ++helper) {
      add_xor(RegisterFile::Integer, line, line, result);
    }
    add_xor(RegisterFile::Integer, address, line, result);
  }

  // The chain for a load. Later cores predict a load's address if it has a stride, and its value if
  // that is constant. So the memory holds random bytes, and each loaded value picks the next of 16
  // cache lines. The rotation keeps this walk from falling into a short cycle, and is not on the
  // timed chain.
  void scatter_address(unsigned result) {
    const unsigned state = writer_.spare(RegisterFile::Integer);
    const unsigned offset = writer_.spare(RegisterFile::Integer);
    const unsigned start = writer_.spare(RegisterFile::Integer);
    const unsigned address = renewed_input();
    test_.random_memory = true;
    test_.most_repetitions = InstructionTest().most_repetitions;
    test_.setup.push_back(fmt::format("mov x{}, x{}", start, address));
    if (form_.instruction.authenticates) test_.setup.push_back(fmt::format("xpacd x{}", start));
    test_.setup.push_back(fmt::format("mov x{}, x27", state));
    add_xor(RegisterFile::Integer, state, state, result);
    add(Helper::IntegerLogic, fmt::format("and x{}, x{}, #0x3c0", offset, state));
    add_xor(RegisterFile::Integer, address, start, offset);
    if (form_.instruction.authenticates) add(Helper::PointerSign, signing_for_load(form_, address));
    test_.body.push_back(fmt::format("ror x{0}, x{0}, #7", state));
  }

  const Form& form_;
  Values values_;
  std::size_t output_;
  std::size_t input_;
  const Operand& to_;
  const Operand& from_;
  InstructionTest test_;
  TestWriter writer_;
  Binding binding_;
};

}  // namespace

std::vector<InstructionTest> latency_tests_of(const Form& form) {
  std::vector<InstructionTest> tests;
  const auto add_paths = [&](Values values, const auto& has_path) {
    for (std::size_t output = 0; output < form.operands.size(); ++output) {
      for (std::size_t input = 0; input < form.operands.size(); ++input) {
        if (!has_path(form, output, input)) continue;
        tests.push_back(ChainWriter(form, values, output, input).write());
      }
    }
  };
  for (const Values values : values_worth_timing(form)) add_paths(values, depends_on);
  add_paths(Values::Chased, can_chase);
  return tests;
}

}  // namespace m1pmu

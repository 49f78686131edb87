#include "snippet/generate/tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "snippet/generate/test_writer.h"

namespace m1pmu {
namespace {

constexpr std::size_t kUsualCopies = 8;
// Each copy of an accumulating instruction waits for its own last result, so the copies must
// outnumber the latency times the pipes.
constexpr std::size_t kAccumulatingCopies = 24;
constexpr std::size_t kCopiesForEachCompare = 4;

// How a copy is kept from waiting for an earlier one.
enum class Independence : std::uint8_t {
  Registers,       // each has a destination of its own
  Renewed,         // each destination is zeroed first
  IntegerCompare,  // as Renewed, and a `tst` rewrites the flags before each copy
  FloatCompare,    // as Renewed, and an `fcmp` rewrites the flags every few copies
};

using Lines = std::vector<std::string>;

void append_lines(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

bool accumulates_in(const Form& form, RegisterFile file) {
  return std::any_of(form.operands.begin(), form.operands.end(), [&](const Operand& operand) {
    return operand.file() == file && operand.accumulates();
  });
}

// There is only one sp, and resetting it would take an instruction that occupies a pipe. So copies
// that update sp are left as a dependency chain, as they are in any program.
bool accumulates_in_sp(const Form& form) {
  return std::ranges::any_of(form.operands, [](const Operand& operand) {
    return operand.named == Register::sp() && operand.accumulates();
  });
}

// The lines of each copy. If the registers run out there are fewer copies, unless `exactly` is set,
// in which case later copies reuse the registers of earlier ones.
std::vector<Lines> independent_copies(const Form& form, Values values, RegisterPool pool,
                                      Independence independence, std::size_t copies, bool exactly,
                                      InstructionTest& test) {
  TestWriter writer(form, values, pool, test);
  const unsigned compared =
      independence == Independence::FloatCompare ? writer.spare(RegisterFile::Vector) : 0;
  const std::vector<Binding> bindings = writer.bind(copies);
  for (const Binding& binding : bindings) writer.set_up(binding);
  std::vector<Lines> each(exactly ? copies : bindings.size());
  // Copies that share a written-back address move it further in each repetition, so the run must be
  // shorter.
  const std::size_t turns = (each.size() + bindings.size() - 1) / bindings.size();
  test.most_repetitions = std::max<std::uint64_t>(test.most_repetitions / turns, 1);
  for (std::size_t i = 0; i < each.size(); ++i) {
    const Binding& binding = bindings[i % bindings.size()];
    if (independence != Independence::Registers && !accumulates_in_sp(form)) {
      each[i] = writer.renew_destinations(binding);
    }
    if (independence == Independence::IntegerCompare) each[i].emplace_back("tst xzr, xzr");
    if (independence == Independence::FloatCompare && i % kCopiesForEachCompare == 0) {
      each[i].push_back(fmt::format("fcmp s{0}, s{0}", compared));
    }
    append_lines(each[i], writer.copy(binding));
  }
  return each;
}

InstructionTest throughput_test(const Form& form, Values values, Independence independence) {
  InstructionTest test{.purpose = {.role = TestRole::Throughput, .values = values}};
  if (independence == Independence::Renewed) test.remark = "destinations renewed";
  if (independence == Independence::IntegerCompare) test.remark = "flags renewed by tst";
  if (independence == Independence::FloatCompare) test.remark = "flags renewed by fcmp";
  const bool waits = form.guessed() || accumulates_in(form, RegisterFile::Integer) ||
                     accumulates_in(form, RegisterFile::Vector);
  const std::size_t copies =
      waits && independence == Independence::Registers ? kAccumulatingCopies : kUsualCopies;
  const std::vector<Lines> each =
      independent_copies(form, values, kWholePool, independence, copies, false, test);
  for (const Lines& lines : each) append_lines(test.body, lines);
  test.copies = each.size();
  return test;
}

// The instructions that make the copies independent take slots and pipes themselves. So there is a
// test for each way of doing it, and the analysis takes the fastest.
void add_throughput_tests(const Form& form, std::vector<InstructionTest>& tests) {
  if (form.instruction.branch == BranchKind::Return) {
    tests.push_back({.purpose = {.role = TestRole::Throughput},
                     .gap = "a return can be timed only with its call"});
    return;
  }
  for (const Values values : values_worth_timing(form)) {
    if (accumulates_in(form, RegisterFile::Flags)) {
      tests.push_back(throughput_test(form, values, Independence::IntegerCompare));
      tests.push_back(throughput_test(form, values, Independence::FloatCompare));
      continue;
    }
    tests.push_back(throughput_test(form, values, Independence::Registers));
    const bool may_wait =
        accumulates_in(form, RegisterFile::Integer) ||
        (accumulates_in(form, RegisterFile::Vector) &&
         (tests.back().copies < kAccumulatingCopies || form.operands.front().fixed));
    if (may_wait && !accumulates_in_sp(form)) {
      tests.push_back(throughput_test(form, values, Independence::Renewed));
    }
  }
}

void add_uops_tests(const Form& form, std::vector<InstructionTest>& tests) {
  InstructionTest test{.purpose = {.role = TestRole::Uops}};
  TestWriter writer(form, values_worth_timing(form).front(), kWholePool, test);
  const Binding binding = writer.bind(1).front();
  writer.set_up(binding);
  test.body = writer.copy(binding);
  tests.push_back(test);
  test.purpose.role = TestRole::HelperUops;
  test.body = writer.companions(binding);
  if (!test.body.empty()) tests.push_back(test);
}

// Counts uops with nops between the copies. Memory accesses that follow each other closely get
// replayed, and each replay counts as another issued uop.
InstructionTest padded_uops_test(const Form& form, InstructionTest test) {
  constexpr std::size_t kNops = 60;
  // A store-exclusive or a compare-and-swap that fails flushes the instructions that were mapped
  // after it, so only nops may be among those. In applecpu's readings they number 157, and later
  // cores are wider.
  constexpr std::size_t kNopsPastAFlush = 300;
  constexpr std::uint64_t kShortening = 5;
  const Instruction& instruction = form.instruction;
  const bool may_fail =
      instruction.operation == Operation::CompareAndSwap ||
      (instruction.kind == Kind::Store && instruction.memory && instruction.memory->exclusive);
  test.body.insert(test.body.end(), may_fail ? kNopsPastAFlush : kNops, "nop");
  test.shortening = std::max(test.shortening, kShortening);
  test.remark = "padded";
  return test;
}

std::vector<Lines> copies_to_mix(const Form& form, RegisterPool pool, unsigned copies,
                                 InstructionTest& test) {
  if (copies == 0) return {};
  // Dependencies through the flags are left in place: the blockers leave time for that chain, and a
  // compare to break it would occupy a pipe. The chain through a bitfield insert's destination is
  // left too, since it is too short to be worth the slots that zeroing would take.
  const bool inserts = form.instruction.operation == Operation::BitfieldInsert;
  return independent_copies(form, values_worth_timing(form).front(), pool,
                            inserts ? Independence::Registers : Independence::Renewed, copies, true,
                            test);
}

void spread_among_blockers(const std::vector<Lines>& own, const Form& blocker,
                           unsigned blocker_copies, InstructionTest& test) {
  const std::vector<Lines> other = copies_to_mix(blocker, kSecondHalfPool, blocker_copies, test);
  // A slow form may have many uops. If it came first, the pipes would idle while those are mapped,
  // so some of the blockers go before it.
  constexpr std::size_t kLongGap = 64;
  const std::size_t lead = other.size() >= kLongGap * own.size() ? other.size() / 6 : 0;
  for (std::size_t i = 0, j = 0; i < own.size() || j < other.size();) {
    const bool own_is_behind = i < own.size() && i * other.size() + lead <= j * own.size();
    append_lines(test.body, own_is_behind ? own[i++] : other[j++]);
  }
}

}  // namespace

std::vector<InstructionTest> tests_of(const Form& form) {
  std::vector<InstructionTest> tests;
  add_uops_tests(form, tests);
  for (InstructionTest& test : latency_tests_of(form)) tests.push_back(std::move(test));
  add_throughput_tests(form, tests);
  if (form.instruction.memory) tests.push_back(padded_uops_test(form, tests.front()));
  return tests;
}

InstructionTest mixed_test(const Form& form, unsigned copies, const Form& blocker,
                           unsigned blocker_copies) {
  InstructionTest test{.purpose = {.role = TestRole::Mix}, .copies = std::max(copies, 1U)};
  std::vector<Lines> own = copies_to_mix(form, kFirstHalfPool, copies, test);
  // The blocker must not wait for the form's flags. So a compare rewrites them, in the unit that
  // the blocker does not use.
  if (blocker_copies != 0 && form.instruction.writes.contains(Register::flags()) &&
      blocker.instruction.reads.contains(Register::flags())) {
    const bool in_simd = blocker.instruction.kind == Kind::Simd;
    for (Lines& copy : own) copy.emplace_back(in_simd ? "tst xzr, xzr" : "fcmp s8, s8");
  }
  // A nop keeps a conditional branch from fusing with a blocker that sets the flags. A fused branch
  // would need no pipe of its own.
  if (form.instruction.branch == BranchKind::OnFlags &&
      blocker.instruction.writes.contains(Register::flags())) {
    for (Lines& copy : own) copy.insert(copy.begin(), "nop");
  }
  spread_among_blockers(own, blocker, blocker_copies, test);
  return test;
}

InstructionTest mixed_helpers_test(const Form& form, unsigned copies, const Form& blocker,
                                   unsigned blocker_copies) {
  InstructionTest test{.purpose = {.role = TestRole::Mix}, .copies = copies};
  std::vector<Lines> own = copies_to_mix(form, kFirstHalfPool, copies, test);
  for (Lines& copy : own) copy.back() = "nop";
  spread_among_blockers(own, blocker, blocker_copies, test);
  return test;
}

void assemble_tests_of(const std::vector<std::string>& instructions, WordCache& words) {
  // Assemble in batches. Tests repeat many lines, so gathering all of them first would take much
  // memory.
  constexpr std::size_t kLinesToGather = 50'000;
  constexpr unsigned kMixedCopies = 16;
  const auto learn_for_each = [&](const auto& add_lines) {
    Lines lines;
    for (const std::string& text : instructions) {
      try {
        add_lines(text, lines);
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::Interrupted) throw;
      }
      if (lines.size() >= kLinesToGather) words.learn(std::exchange(lines, {}));
    }
    words.learn(lines);
  };
  learn_for_each(
      [](const std::string& text, Lines& lines) { append_lines(lines, lines_to_read_form(text)); });
  learn_for_each([&](const std::string& text, Lines& lines) {
    if (!words.word_of(lines_to_read_form(text).front())) return;
    const Form form = read_form(text, words);
    std::vector<InstructionTest> tests = tests_of(form);
    tests.push_back(mixed_test(form, kMixedCopies, form, 0));
    for (const InstructionTest& test : tests) {
      append_lines(lines, test.setup);
      append_lines(lines, test.body);
    }
  });
}

}  // namespace m1pmu

#include "snippet/harness/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/words.h"
#include "snippet/harness/harness.h"
#include "snippet/image/assembler.h"
#include "snippet/image/screening.h"

namespace m1pmu {
namespace {

// Copies the smstart and smstop instructions of the side's set-up into `idle`. Perf's window does
// more work in streaming mode, so the programs that measure the window's cost must be in the same
// mode as the snippet.
ObjectCode in_streaming_mode_of(const ObjectCode& side, ObjectCode idle) {
  constexpr std::uint32_t kMsrImmediate = 0xd503;
  PieceCode& setup = idle[Piece::Setup];
  for (const PieceCode* piece : {&side[Piece::Setup], &side[Piece::SideSetup]}) {
    for (std::uint64_t offset = 0; offset < piece->bytes(); offset += kWordBytes) {
      const std::uint32_t word = piece->words[offset / kWordBytes];
      if (word >> 16 != kMsrImmediate || !is_sme(word) || piece->is_data(offset)) continue;
      setup.lines.add(setup.bytes(), piece->lines.at(offset).value_or(0));
      setup.words.push_back(word);
    }
  }
  return idle;
}

}  // namespace

void Mailbox::start_run(const MemoryPlan& memory, Random& random) {
  seed = random.next();
  const bool chained = memory.fill == MemoryFill::Chain;
  chain_offset = chained ? random.below(memory.bytes / memory.stride) * memory.stride : 0;
}

std::optional<int> Program::line_at(Address pc) const {
  for (const LineSpan& span : line_spans) {
    if (pc < span.begin || pc >= span.end) continue;
    const std::optional<int> line = span.lines.at((pc - span.begin) % span.period);
    return line == 0 ? std::nullopt : line;
  }
  return std::nullopt;
}

std::optional<Address> Program::after_fault_at(Address pc) const {
  if (!on_fault || pc < first_copy || pc >= end_of_copies) return std::nullopt;
  const std::uint64_t period = second_copy - first_copy;
  return on_fault->address + (on_fault->is_in_body ? (pc - first_copy) / period * period : 0);
}

AssembledSnippet assemble_snippet(Snippet snippet, const Symbols& symbols) {
  AssembledSnippet code{{}, symbols};
  plan_memory(snippet, symbols);  // refuses too much memory before any tool runs
  code.sides[0] = assemble_side(snippet, Side::Real, symbols);
  if (snippet.fake) code.sides[1] = assemble_side(snippet, Side::Fake, symbols);
  if (!snippet.idle.empty()) {
    code.idle = assemble_side({.real = {.body = snippet.idle}, .support = snippet.support},
                              Side::Real, symbols);
  }
  for (const ObjectCode& side : code.sides) refuse_unsafe_code(side, snippet.file);
  code.snippet = std::move(snippet);
  return code;
}

Workload link_workload(const AssembledSnippet& code, const Window& window,
                       const RunLength& length) {
  const Snippet& snippet = code.snippet;
  const std::uint64_t largest_copy = std::max(copy_bytes(code.sides[0]), copy_bytes(code.sides[1]));
  if (snippet.real.body.empty() && largest_copy == 0) {
    throw Error(ErrorKind::Syntax, "there is no code to count", snippet.file);
  }
  const auto [unroll, iterations] = plan_loop(snippet, code.symbols, length, largest_copy);
  Workload workload{snippet.file, code.symbols, plan_memory(snippet, code.symbols), unroll,
                    iterations};
  workload.sets_iterations = length.single || (snippet.iterations && !snippet.fitted);
  workload.calls_function = snippet.real.call.has_value();
  workload.has_assumed_memory = snippet.fitted && workload.memory.fill == MemoryFill::Zero;
  workload.keeps_registers = snippet.kept.any();
  workload.enters_kernel = snippet.enters_kernel;
  if (snippet.expects_faults()) workload.handler_window = window(16);
  const std::uint32_t random_registers =
      1U << kSeedRegister | (workload.memory.fill == MemoryFill::Chain ? 1U << kChainRegister : 0);

  const int counter = find_free_register(code.sides, snippet.kept, iterations == 1, snippet.file);
  const LoopShape loop{window(counter),         counter,     unroll, iterations, largest_copy,
                       workload.calls_function, snippet.kept};
  const auto add = [&](const ObjectCode& side, const LoopShape& shape, const SideSource& source) {
    const Address base = layout::kCode + workload.programs.size() * layout::kCodeStride;
    Program& program =
        workload.programs.emplace_back(build_program(side, shape, base, snippet.file));
    program.takes_random_input =
        (registers_taken_from_harness(side) & random_registers) != 0 || workload.keeps_registers;
    for (const SourceLine& line : source.body)
      program.body_text += fmt::format("{}\n", trim(line.text));
    if (source.call) {
      program.body = source.call->code;
      program.body_text = source.call->text + '\n';
    }
  };
  add(code.sides[0], loop, snippet.real);
  add(code.sides[1], loop, snippet.fake.value_or(SideSource()));
  add(in_streaming_mode_of(code.sides[0], code.idle), loop, {});
  add(in_streaming_mode_of(code.sides[0], {}),
      {loop.window, counter, 1, 1, 0, loop.calls, loop.kept}, {});
  return workload;
}

}  // namespace m1pmu

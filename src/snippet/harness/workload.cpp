#include "snippet/harness/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "snippet/functions/calls.h"
#include "snippet/functions/preprocessor.h"
#include "snippet/harness/harness.h"
#include "snippet/loop/loop.h"
#include "snippet/loop/loop_setup.h"
#include "snippet/object/assembler.h"
#include "snippet/object/screening.h"

namespace m1pmu {
namespace {

std::optional<std::uint64_t> stated_count(const Snippet& snippet,
                                          const std::optional<SourceLine>& expression,
                                          const Symbols& symbols) {
  if (!expression) return std::nullopt;
  const std::int64_t count = evaluate(snippet, *expression, symbols);
  if (count >= 1) return count;
  throw Error(ErrorKind::Syntax, fmt::format("the count is {}; it must be 1 or more", count),
              snippet.file, expression->number);
}

void choose_counts(const Snippet& snippet, const Target& target, std::uint64_t copy,
                   Workload& workload) {
  // Well inside any L1I, so that the default provokes no miss of its own.
  constexpr std::uint64_t kDefaultLoopBytes = 16 * kKiB;
  copy = std::max(copy, kWordBytes);
  const std::uint64_t most_copies =
      snippet.iterations ? target.unroll : std::min(target.unroll, target.repetitions);
  workload.unroll =
      stated_count(snippet, snippet.unroll, workload.symbols)
          .value_or(std::clamp<std::uint64_t>(kDefaultLoopBytes / copy, 1, most_copies));
  if (workload.unroll > limits::kCodeBytes / copy) {
    throw Error(
        ErrorKind::Limit,
        fmt::format("{} copies of {} are past the limit of {} of code, which holds {}; unroll less",
                    workload.unroll, count_of(copy, "byte"), format_bytes(limits::kCodeBytes),
                    limits::kCodeBytes / copy),
        snippet.file, snippet.unroll.value_or(SourceLine{1}).number);
  }
  workload.sets_iterations = snippet.iterations.has_value();
  workload.iterations = stated_count(snippet, snippet.iterations, workload.symbols)
                            .value_or((target.repetitions + workload.unroll - 1) / workload.unroll);
  if (workload.iterations > limits::kRepetitions / workload.unroll) {
    throw Error(ErrorKind::Limit,
                fmt::format("a run may have {} repetitions at most", limits::kRepetitions),
                snippet.file, snippet.iterations.value_or(SourceLine{1}).number);
  }
}

}  // namespace

std::optional<int> Program::line_at(Address pc) const {
  for (const LineSpan& span : line_spans) {
    if (pc >= span.begin && pc < span.end) return span.lines.at((pc - span.begin) % span.period);
  }
  return std::nullopt;
}

AssembledSnippet assemble_snippet(const Snippet& snippet, const Symbols& overrides,
                                  std::uint64_t page_size) {
  AssembledSnippet code{bind_parameters(snippet, overrides, page_size)};
  refuse_preprocessed_parameters(snippet, code.symbols);
  if (snippet.functions) {
    code = assemble_calls(snippet, code.symbols);
  } else {
    code.memory = plan_memory(snippet, code.symbols);
    code.sides.push_back(assemble_side(snippet, Side::Real, code.symbols));
    code.sides.push_back(snippet.fake ? assemble_side(snippet, Side::Fake, code.symbols)
                                      : ObjectCode());
  }
  for (const ObjectCode& side : code.sides) refuse_unsafe_code(side, snippet.file);
  if (snippet.functions) return code;
  code.warnings = snippet.paste.warnings;
  code.loops[0] = find_pasted_loop(snippet, Side::Real, code.symbols, code.sides[0]);
  code.loops[1] = find_pasted_loop(snippet, Side::Fake, code.symbols, code.sides[1]);
  return code;
}

Workload build_workload(const Snippet& snippet, const Symbols& overrides, const Target& target) {
  return link_workload(snippet, assemble_snippet(snippet, overrides, target.page_size), target);
}

Workload link_workload(const Snippet& snippet, const AssembledSnippet& code, const Target& target) {
  Workload workload{snippet.file, code.symbols, code.memory};
  workload.calls_function = snippet.functions != nullptr;
  const std::uint64_t largest_copy = std::max(copy_bytes(code.sides[0]), copy_bytes(code.sides[1]));
  if (snippet.real.body.empty() && largest_copy == 0) {
    throw Error(ErrorKind::Syntax, "there is no code to count", snippet.file);
  }
  choose_counts(snippet, target, largest_copy, workload);
  workload.assumptions = snippet.paste.assumptions;
  const bool pasted = code.loops[0] || code.loops[1];
  const std::optional<int> borrowed =
      pasted ? run_without_counter(snippet, code, workload) : std::nullopt;
  const std::vector<ObjectCode> set_up =
      pasted ? set_up_pasted_loops(snippet, code, workload) : std::vector<ObjectCode>();
  const std::vector<ObjectCode>& sides = pasted ? set_up : code.sides;

  const int counter = borrowed ? *borrowed : find_free_register(sides, snippet.file);
  const LoopShape loop{target.window(counter), counter, workload.unroll, workload.iterations,
                       largest_copy};
  const auto add = [&](const ObjectCode& side, const LoopShape& shape, const Section& body) {
    const Address base = layout::kCode + workload.programs.size() * layout::kCodeStride;
    Program& program =
        workload.programs.emplace_back(build_program(side, shape, base, snippet.file));
    for (const SourceLine& line : body) program.body_text += fmt::format("{}\n", trim(line.text));
    if (side.called) {
      program.body = side.called->code;
      program.body_text = side.called->call + '\n';
    }
  };
  add(sides[0], loop, snippet.real.body);
  add(sides[1], loop, snippet.fake ? snippet.fake->body : Section());
  add(code.idle, loop, {});
  add({}, {loop.window, counter, 1, 1, 0}, {});
  return workload;
}

}  // namespace m1pmu

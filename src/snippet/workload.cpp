#include "snippet/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "snippet/assembler.h"
#include "snippet/harness.h"
#include "snippet/screening.h"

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
  workload.unroll =
      stated_count(snippet, snippet.unroll, workload.symbols)
          .value_or(std::clamp<std::uint64_t>(kDefaultLoopBytes / copy, 1, target.unroll));
  if (workload.unroll > limits::kCodeBytes / copy) {
    throw Error(ErrorKind::Limit,
                fmt::format("{} copies of {} are past the limit of {} of code; unroll less",
                            workload.unroll, format_bytes(copy), format_bytes(limits::kCodeBytes)),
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

Workload build_workload(const Snippet& snippet, const Symbols& overrides, const Target& target) {
  Workload workload{snippet.file, bind_parameters(snippet, overrides, target.page_size)};
  workload.memory = plan_memory(snippet, workload.symbols);

  std::vector<ObjectCode> sides;
  sides.push_back(assemble_side(snippet, Side::Real, workload.symbols));
  sides.push_back(snippet.fake ? assemble_side(snippet, Side::Fake, workload.symbols)
                               : ObjectCode());
  std::uint64_t largest_copy = 0;
  for (const ObjectCode& side : sides) {
    refuse_unsafe_code(side, snippet.file);
    largest_copy = std::max(largest_copy, copy_bytes(side));
  }
  if (snippet.real.body.empty() && largest_copy == 0) {
    throw Error(ErrorKind::Syntax, "there is no code to count", snippet.file);
  }
  choose_counts(snippet, target, largest_copy, workload);

  const int counter = find_free_register(sides, snippet.file);
  const LoopShape loop{target.window(counter), counter, workload.unroll, workload.iterations,
                       largest_copy};
  const auto add = [&](const ObjectCode& code, const LoopShape& shape, const Section& body) {
    const Address base = layout::kCode + workload.programs.size() * layout::kCodeStride;
    Program& program =
        workload.programs.emplace_back(build_program(code, shape, base, snippet.file));
    for (const SourceLine& line : body) program.body_text += fmt::format("{}\n", trim(line.text));
  };
  add(sides[0], loop, snippet.real.body);
  add(sides[1], loop, snippet.fake ? snippet.fake->body : Section());
  add({}, loop, {});
  add({}, {loop.window, counter, 1, 1, 0}, {});
  return workload;
}

}  // namespace m1pmu

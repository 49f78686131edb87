#include "snippet/source/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/excess.h"
#include "host/memory.h"

namespace m1pmu {
namespace {

// This line number marks an expression that came from --memory.
constexpr int kMemoryOptionLine = -1;

[[noreturn]] void refuse_setting(const Snippet& snippet, const SourceLine& setting, ErrorKind kind,
                                 std::string message) {
  throw Error(kind, std::move(message),
              setting.number == kMemoryOptionLine ? "--memory" : snippet.file,
              setting.number > 0 ? std::optional(setting.number) : std::nullopt);
}

std::uint64_t memory_bytes(const Snippet& snippet, const SourceLine& size, const Symbols& symbols) {
  const std::int64_t bytes = evaluate(snippet, size, symbols);
  if (bytes < 1) {
    refuse_setting(snippet, size, ErrorKind::Syntax,
                   fmt::format("a memory of {} bytes is empty; ask for 1 or more", bytes));
  }
  // Refuse more than is free. Every page gets written, and the out-of-memory killer might kill some
  // other process.
  const std::uint64_t free = available_memory().value_or(limits::kMemoryBytes);
  const std::uint64_t total =
      bytes * (std::cmp_greater(bytes, limits::kMemoryBytes) ? 1 : snippet.memory_regions);
  for (const auto& [most, what] :
       {std::pair(limits::kMemoryBytes, "the limit"), std::pair(free, "the free memory")}) {
    if (total <= most) continue;
    refuse_setting(
        snippet, size, ErrorKind::Limit,
        fmt::format("a memory of {} is past {} of {}; ask for less", format_bytes_past(total, most),
                    what, format_bytes(static_cast<double>(most))));
  }
  return bytes;
}

std::optional<std::uint64_t> stated_count(const Snippet& snippet,
                                          const std::optional<SourceLine>& expression,
                                          const Symbols& symbols) {
  if (!expression) return std::nullopt;
  const std::int64_t count = evaluate(snippet, *expression, symbols);
  if (count >= 1) return count;
  refuse_setting(snippet, *expression, ErrorKind::Syntax,
                 fmt::format("the count is {}; it must be 1 or more", count));
}

}  // namespace

std::int64_t evaluate(const Snippet& snippet, const SourceLine& expression,
                      const Symbols& symbols) try {
  return evaluate(expression.text, symbols);
} catch (const Error& error) {
  refuse_setting(snippet, expression, error.kind(), error.failure().message);
}

Symbols bind_parameters(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size) {
  Symbols symbols = {{"PAGE", page_size}};
  for (const Symbols* given : {&snippet.settings, &overrides}) {
    for (const auto& [name, value] : *given) {
      const Parameter* declared = snippet.find_parameter(name);
      symbols[declared != nullptr ? declared->name : name] = value;
    }
  }
  for (const Parameter& parameter : snippet.parameters) {
    if (symbols.contains(parameter.name)) continue;
    symbols.emplace(parameter.name, evaluate(snippet, parameter.value, symbols));
  }
  return symbols;
}

void apply_memory_option(Snippet& snippet) {
  const std::optional<std::string>& option = snippet.options.memory;
  if (!option) return;
  const Snippet asked = parse_plain_snippet({"", "--memory", "//@ memory " + *option});
  snippet.memory_size = asked.memory_size;
  snippet.memory_fill = asked.memory_fill;
  snippet.chain_stride = asked.chain_stride;
  for (std::optional<SourceLine>* value : {&snippet.memory_size, &snippet.chain_stride}) {
    if (*value) (*value)->number = kMemoryOptionLine;
  }
}

MemoryPlan plan_memory(const Snippet& snippet, const Symbols& symbols) {
  constexpr std::uint64_t kDefaultBytes = 64 * kKiB;
  constexpr std::int64_t kLeastStride = sizeof(std::uint64_t);
  MemoryPlan plan{kDefaultBytes, snippet.memory_fill, 0, snippet.memory_regions, snippet.blocks};
  if (snippet.memory_size) plan.bytes = memory_bytes(snippet, *snippet.memory_size, symbols);
  if (!snippet.chain_stride) return plan;
  const std::int64_t stride = evaluate(snippet, *snippet.chain_stride, symbols);
  if (stride < kLeastStride || std::cmp_greater(stride, plan.bytes)) {
    refuse_setting(snippet, *snippet.chain_stride, ErrorKind::Syntax,
                   fmt::format("a chain's stride must be from {} bytes to the memory's {}, not {}",
                               kLeastStride, plan.bytes, stride));
  }
  plan.stride = stride;
  return plan;
}

LoopCounts plan_loop(const Snippet& snippet, const Symbols& symbols, const RunLength& length,
                     std::uint64_t copy_bytes) {
  if (length.single) return {};
  // The default loop is far smaller than any L1I, so that it causes no instruction cache misses.
  constexpr std::uint64_t kDefaultLoopBytes = 16 * kKiB;
  const std::uint64_t copy = std::max(copy_bytes, kWordBytes);
  const std::uint64_t most_copies =
      snippet.iterations ? length.unroll : std::min(length.unroll, length.repetitions);
  const std::uint64_t unroll =
      stated_count(snippet, snippet.unroll, symbols)
          .value_or(std::clamp<std::uint64_t>(kDefaultLoopBytes / copy, 1, most_copies));
  if (unroll > limits::kCodeBytes / copy) {
    refuse_setting(
        snippet, snippet.unroll.value_or(SourceLine{1}), ErrorKind::Limit,
        fmt::format("{} copies of {} are past the limit of {} of code, which holds {}; unroll less",
                    unroll, count_of(copy, "byte"), format_bytes(limits::kCodeBytes),
                    limits::kCodeBytes / copy));
  }
  const std::uint64_t iterations = stated_count(snippet, snippet.iterations, symbols)
                                       .value_or((length.repetitions + unroll - 1) / unroll);
  if (iterations > limits::kRepetitions / unroll) {
    refuse_setting(snippet, snippet.iterations.value_or(SourceLine{1}), ErrorKind::Limit,
                   fmt::format("a run may have {} repetitions at most", limits::kRepetitions));
  }
  return {unroll, iterations};
}

}  // namespace m1pmu

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/excess.h"
#include "host/memory.h"
#include "snippet/functions/function_file.h"
#include "snippet/harness/harness.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kLinkBytes = sizeof(std::uint64_t);

std::uint64_t link_count(const MemoryPlan& plan) { return plan.bytes / plan.stride; }

// Sattolo's shuffle, in place: one cycle through every link.
void write_chain(std::span<std::byte> mapping, const MemoryPlan& plan, Random& random) {
  const auto link = [&](std::uint64_t index) { return mapping.data() + index * plan.stride; };
  for (std::uint64_t index = 0; index < link_count(plan); ++index) {
    const std::uint64_t offset = index * plan.stride;
    std::memcpy(link(index), &offset, kLinkBytes);
  }
  for (std::uint64_t index = link_count(plan) - 1; index > 0; --index) {
    std::swap_ranges(link(index), link(index) + kLinkBytes, link(random.below(index)));
  }
}

}  // namespace

void check_memory_size(const Snippet& snippet, std::int64_t bytes) {
  std::optional<int> line;
  if (snippet.memory_size && snippet.memory_size->number != kMemoryOptionLine)
    line = snippet.memory_size->number;
  if (bytes < 1) {
    throw Error(ErrorKind::Syntax,
                fmt::format("a memory of {} bytes is empty; ask for 1 or more", bytes),
                snippet.file, line);
  }
  // Every page gets written, and the out-of-memory killer does not choose well.
  const std::uint64_t free = available_memory().value_or(limits::kMemoryBytes);
  for (const auto& [most, what] :
       {std::pair(limits::kMemoryBytes, "the limit"), std::pair(free, "the free memory")}) {
    if (static_cast<std::uint64_t>(bytes) <= most) continue;
    throw Error(
        ErrorKind::Limit,
        fmt::format("a memory of {} is past {} of {}; ask for less", format_bytes_past(bytes, most),
                    what, format_bytes(static_cast<double>(most))),
        snippet.file, line);
  }
}

void DataSegment::write(std::span<std::byte> mapping) const {
  const std::span initial = std::as_bytes(std::span(start));
  std::memset(mapping.data(), 0, mapping.size());
  std::copy(initial.begin(), initial.end(), mapping.begin());
}

Address MemoryPlan::base(std::uint64_t region) const {
  constexpr std::uint64_t kFenceBytes = 16 * kMiB;
  return layout::kMemory + region * (mapped_bytes(layout::kAlignment) + kFenceBytes);
}

std::uint64_t MemoryPlan::mapped_bytes(std::uint64_t page_size) const {
  return (bytes + page_size - 1) / page_size * page_size;
}

void MemoryPlan::write(std::span<std::byte> mapping, std::uint64_t seed) const {
  Random random(seed);
  std::memset(mapping.data(), 0, mapping.size());
  if (fill == MemoryFill::Chain) write_chain(mapping, *this, random);
  if (fill != MemoryFill::Random) return;
  for (std::size_t at = 0; at + kLinkBytes <= mapping.size(); at += kLinkBytes) {
    const std::uint64_t value = random.next();
    std::memcpy(&mapping[at], &value, kLinkBytes);
  }
}

void MemoryPlan::start_run(Mailbox& mailbox, Random& random) const {
  mailbox.seed = random.next();
  mailbox.chain_offset = fill == MemoryFill::Chain ? random.below(link_count(*this)) * stride : 0;
}

MemoryPlan plan_memory(const Snippet& snippet, const Symbols& symbols) try {
  constexpr std::uint64_t kDefaultBytes = 64 * kKiB;
  if (!snippet.memory_size) return {kDefaultBytes};
  const std::int64_t bytes = evaluate(snippet, *snippet.memory_size, symbols);
  check_memory_size(snippet, bytes);
  MemoryPlan plan{static_cast<std::uint64_t>(bytes), snippet.memory_fill};
  if (!snippet.chain_stride) return plan;
  const std::int64_t stride = evaluate(snippet, *snippet.chain_stride, symbols);
  if (stride < static_cast<std::int64_t>(kLinkBytes) || stride > bytes) {
    throw Error(ErrorKind::Syntax,
                fmt::format("a chain's stride must be from {} bytes to the memory's {}, not {}",
                            kLinkBytes, bytes, stride),
                snippet.file, snippet.chain_stride->number);
  }
  plan.stride = stride;
  return plan;
} catch (const Error& error) {
  if (error.failure().line != kMemoryOptionLine) throw;
  throw Error(error.kind(), error.failure().message, "--memory");
}

}  // namespace m1pmu

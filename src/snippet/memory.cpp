#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "host/memory.h"
#include "snippet/workload.h"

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

void check_memory_size(const Snippet& snippet, std::int64_t bytes) {
  const auto refuse = [&](ErrorKind kind, const std::string& reason) {
    const std::string size = format_bytes(static_cast<double>(bytes));
    throw Error(kind, fmt::format("a memory of {} is {}", size, reason), snippet.file,
                snippet.memory_size->number);
  };
  if (bytes < 1) refuse(ErrorKind::Syntax, "empty; ask for 1 byte or more");
  if (static_cast<std::uint64_t>(bytes) > limits::kMemoryBytes) {
    refuse(ErrorKind::Limit, "past the limit of " + format_bytes(limits::kMemoryBytes));
  }
  // Every page gets written, and the out-of-memory killer does not choose well.
  const std::optional<std::uint64_t> available = available_memory();
  if (available && static_cast<std::uint64_t>(bytes) > *available) {
    refuse(ErrorKind::Limit,
           fmt::format("more than the {} that is free", format_bytes(*available)));
  }
}

}  // namespace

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

MemoryPlan plan_memory(const Snippet& snippet, const Symbols& symbols) {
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
}

}  // namespace m1pmu

#include "snippet/source/memory.h"

#include <algorithm>
#include <cstring>

#include "base/random.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kLinkBytes = sizeof(std::uint64_t);

// Writes a pointer chain: every `stride` bytes, the offset of the next link. Sattolo's shuffle
// makes it one random cycle through all the links.
void write_chain(std::span<std::byte> mapping, const MemoryPlan& plan, Random& random) {
  const std::uint64_t links = plan.bytes / plan.stride;
  const auto link = [&](std::uint64_t index) { return mapping.data() + index * plan.stride; };
  for (std::uint64_t index = 0; index < links; ++index) {
    const std::uint64_t offset = index * plan.stride;
    std::memcpy(link(index), &offset, kLinkBytes);
  }
  for (std::uint64_t index = links - 1; index > 0; --index) {
    std::swap_ranges(link(index), link(index) + kLinkBytes, link(random.below(index)));
  }
}

}  // namespace

void DataSegment::write(std::span<std::byte> mapping, std::uint64_t offset) const {
  const std::size_t given =
      offset < start.size()
          ? start.copy(reinterpret_cast<char*>(mapping.data()), mapping.size(), offset)
          : 0;
  std::memset(mapping.data() + given, 0, mapping.size() - given);
}

Address MemoryPlan::base(std::uint64_t region) const {
  return layout::kMemory + region * (mapped_bytes(layout::kAlignment) + layout::kFenceBytes);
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

}  // namespace m1pmu

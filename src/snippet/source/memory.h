#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/limits.h"

namespace m1pmu {

using Address = std::uint64_t;
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint64_t kWordBytes = 4;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// The registers in which a run gets its inputs: the offset of a random link of the chain, a random
// number, and the address of the memory.
inline constexpr int kChainRegister = 26;
inline constexpr int kSeedRegister = 27;
inline constexpr int kMemoryRegister = 28;

// Every backend maps a workload at these addresses, so the same bytes run on all of them. The gaps
// between the regions stay unmapped, so that a stray access faults. All of it fits in a 39-bit
// address space.
namespace layout {

inline constexpr std::uint64_t kAlignment = 64 * kKiB;  // of every region: the largest page size
inline constexpr std::uint64_t kFenceBytes = 16 * kMiB;
inline constexpr Address kBegin = 0x10'0000'0000;
inline constexpr Address kMailbox = 0x11'0000'0000;  // read-write, kAlignment long
inline constexpr Address kStack = 0x12'0000'0000;    // read-write
inline constexpr std::uint64_t kStackBytes = kMiB + kAlignment;
inline constexpr Address kStackPointer = kStack + kMiB;
inline constexpr Address kFaultHandler = 0x13'0000'0000;  // read-execute; on hardware only
inline constexpr Address kCode = 0x14'0000'0000;  // read-execute; one program every kCodeStride
inline constexpr std::uint64_t kCodeStride = kGiB;
inline constexpr Address kMemory = 0x18'0000'0000;  // read-write; what x28 points to
inline constexpr Address kBlocks = 0x1a'0000'0000;  // read-write; MemoryPlan::blocks
inline constexpr Address kEnd = 0x1c'0000'0000;

constexpr bool contains(Address address) { return address >= kBegin && address < kEnd; }

}  // namespace layout

// Memory with given contents: compiled constants or variables, or an argument such as a string.
struct DataSegment {
  Address base = 0;
  std::uint64_t bytes = 0;
  std::string start;  // its first bytes; the rest are zero
  bool writable = true;

  // Writes every byte of `mapping`, which begins `offset` bytes into the segment.
  void write(std::span<std::byte> mapping, std::uint64_t offset = 0) const;
};

enum class MemoryFill { Zero, Random, Chain };

struct MemoryPlan {
  std::uint64_t bytes = 0;  // the size that was asked for, before rounding to pages
  MemoryFill fill = MemoryFill::Zero;
  std::uint64_t stride = 0;  // the bytes between the links of a chain
  // Each `mem` argument of a function gets a region of `bytes`, with unmapped pages between the
  // regions.
  std::uint64_t regions = 1;
  std::vector<DataSegment> blocks;

  Address base(std::uint64_t region) const;
  // `bytes` rounded up to whole pages.
  std::uint64_t mapped_bytes(std::uint64_t page_size) const { return round_up(bytes, page_size); }
  // Fills the mapping. Even zeros are written, because Linux backs all untouched pages with one
  // zero page, and loads from that would never miss the cache.
  void write(std::span<std::byte> mapping, std::uint64_t seed) const;
};

}  // namespace m1pmu

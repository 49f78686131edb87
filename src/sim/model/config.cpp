// Caches, TLBs and widths are Apple's figures. Most other sizes were measured by Dougall Johnson
// (github.com/dougallj/applecpu) and Jiajie Chen (github.com/jiegec/blog-source).
// docs/simulator.md lists those that are guesses.

#include "sim/model/config.h"

#include <fmt/format.h>

#include <bit>
#include <string_view>

#include "base/error.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kCacheKiB = 1024;
constexpr std::uint64_t kCacheMiB = 1024 * kCacheKiB;

void require_at_least(std::string_view name, std::uint64_t value, std::uint64_t least) {
  if (value < least) {
    throw Error(ErrorKind::Usage, fmt::format("the simulated core's {} is {}; make it at least {}",
                                              name, value, least));
  }
}

void require_power_of_two(std::string_view name, unsigned value) {
  if (!std::has_single_bit(value)) {
    throw Error(ErrorKind::Usage,
                fmt::format("the simulated core's {} is {}; make it a power of two", name, value));
  }
}

void validate_cache(std::string_view name, const CacheConfig& cache) {
  require_power_of_two(fmt::format("{}.line_bytes", name), cache.line_bytes);
  require_at_least(fmt::format("{}.ways", name), cache.ways, 1);
  require_at_least(fmt::format("{}.bytes", name), cache.bytes,
                   std::uint64_t{cache.ways} * cache.line_bytes);
}

void validate_tlb(std::string_view name, const TlbConfig& tlb) {
  require_at_least(fmt::format("{}.ways", name), tlb.ways, 1);
  require_at_least(fmt::format("{}.entries", name), tlb.entries, tlb.ways);
}

}  // namespace

void validate(const CoreConfig& config) {
  // One instruction takes up to this many entries of a structure at once.
  constexpr unsigned kMostEntriesAtOnce = 5;
  require_at_least("width", config.width, 1);
  for (const auto& [pipes, mask] : config.moved_pipes) require_at_least("moved_pipes", mask, 1);
  require_at_least("reorder_groups", config.reorder_groups, 1);
  require_at_least("group_uops", config.group_uops, 1);
  require_at_least("renames", config.renames, kMostEntriesAtOnce);
  require_at_least("integer_registers", config.integer_registers, kMostEntriesAtOnce);
  require_at_least("fp_registers", config.fp_registers, kMostEntriesAtOnce);
  require_at_least("flag_registers", config.flag_registers, 1);
  require_at_least("load_queue", config.load_queue, kMostEntriesAtOnce);
  require_at_least("store_queue", config.store_queue, kMostEntriesAtOnce);
  require_at_least("integer_scheduler", config.integer_scheduler, 1);
  require_at_least("load_store_scheduler", config.load_store_scheduler, 1);
  require_at_least("simd_scheduler", config.simd_scheduler, 1);
  require_at_least("return_stack", config.return_stack, 1);
  require_at_least("branch_history", config.branch_history, 1);
  require_at_least("l1_latency", config.l1_latency, 1);
  validate_cache("l1i", config.l1i);
  validate_cache("l1d", config.l1d);
  validate_cache("l2", config.l2);
  validate_tlb("itlb", config.itlb);
  validate_tlb("dtlb", config.dtlb);
  validate_tlb("l2_tlb", config.l2_tlb);
  require_power_of_two("page_bytes", config.page_bytes);
}

CoreConfig firestorm() {
  return {
      .design = CoreDesign::Performance,
      .width = 8,
      .reorder_groups = 330,
      .group_uops = 7,
      .renames = 623,
      .integer_registers = 362,
      .fp_registers = 382,
      .flag_registers = 123,
      .load_queue = 130,
      .store_queue = 60,
      .integer_scheduler = 158,
      .load_store_scheduler = 48,
      .load_store_dispatch = 10,
      .simd_scheduler = 156,
      .return_stack = 50,
      .branch_history = 100,
      .mispredict_penalty = 13,
      .l1i = {192 * kCacheKiB, 6, 64},
      .l1d = {128 * kCacheKiB, 8, 64},
      .l2 = {12 * kCacheMiB, 12, 128},
      .itlb = {192, 6},
      .dtlb = {160, 5},
      .l2_tlb = {3072, 12},
      .page_bytes = 16 * kCacheKiB,
      .l1_latency = 4,
      .l2_latency = 16,
      .memory_latency = 260,
      .dtlb_miss_penalty = 6,
      .table_walk_penalty = 26,
      .streams_stores = true,
      .fetch_run_on = 0.86,
      .failed_atomic_penalty = 38,
  };
}

CoreConfig icestorm() {
  return {
      .design = CoreDesign::Efficiency,
      .width = 4,
      .reorder_groups = 59,
      .group_uops = 7,
      .renames = 111,
      .integer_registers = 77,
      .fp_registers = 74,
      .flag_registers = 38,
      .load_queue = 30,
      .store_queue = 18,
      .integer_scheduler = 36,
      .load_store_scheduler = 20,
      .simd_scheduler = 32,
      .return_stack = 32,
      .branch_history = 60,
      .mispredict_penalty = 13,
      .l1i = {128 * kCacheKiB, 8, 64},
      .l1d = {64 * kCacheKiB, 8, 64},
      .l2 = {4 * kCacheMiB, 16, 128},
      .itlb = {128, 4},
      .dtlb = {128, 4},
      .l2_tlb = {1024, 8},
      .page_bytes = 16 * kCacheKiB,
      .l1_latency = 4,
      .l2_latency = 14,
      .memory_latency = 240,
      .dtlb_miss_penalty = 7,
      .table_walk_penalty = 22,
      .streams_stores = false,
      .fetch_run_on = 0.35,
      .failed_atomic_penalty = 0,
  };
}

// A size that is not published for a core is that of the core before it.

CoreConfig avalanche() {
  CoreConfig config = firestorm();
  config.reorder_groups = 290;
  config.fp_registers = 356;
  config.l2 = {16 * kCacheMiB, 16, 128};
  config.dtlb = {256, 8};
  config.predicts_load_addresses = true;
  return config;
}

CoreConfig blizzard() {
  CoreConfig config = icestorm();
  config.width = 5;
  config.reorder_groups = 74;
  config.integer_registers = 86;
  config.fp_registers = 80;
  config.flag_registers = 46;
  config.l1i.ways = 4;
  config.itlb = {192, 6};
  config.dtlb = {192, 6};
  config.l2_tlb = {2048, 8};
  return config;
}

CoreConfig everest() {
  CoreConfig config = avalanche();
  config.width = 9;
  config.predicts_load_values = true;
  return config;
}

CoreConfig m4_performance() {
  CoreConfig config = everest();
  config.width = 10;
  config.reorder_groups = 455;
  config.integer_registers = 360;
  config.flag_registers = 175;
  config.return_stack = 60;
  config.dtlb = {160, 5};
  return config;
}

CoreConfig m4_efficiency() {
  CoreConfig config = blizzard();
  config.return_stack = 40;
  config.l2_tlb = {1024, 8};
  return config;
}

}  // namespace m1pmu

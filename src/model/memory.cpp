#include "model/memory.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace m1pmu {
namespace {

// Straight-line code arrives from L2 at a line in this many cycles.
constexpr unsigned kCodePrefetchCycles = 7;
// Adjacent stores become a stream after this many bytes.
constexpr std::uint64_t kStreamThresholdBytes = 256;

}  // namespace

MemorySystem::MemorySystem(const CoreConfig& config, std::uint64_t seed, ActivityTally& tally)
    : config_(config),
      tally_(tally),
      random_(seed),
      l1i_(config.l1i),
      l1d_(config.l1d),
      l2_(config.l2),
      itlb_(config.itlb, config.page_bytes),
      dtlb_(config.dtlb, config.page_bytes),
      l2_tlb_(config.l2_tlb, config.page_bytes) {}

// The lines are left clean: their write-backs would vanish in a run of real length, but not in a
// short simulated one.
void MemorySystem::warm(std::uint64_t address, std::uint64_t bytes) {
  if (bytes == 0) {
    return;
  }
  l1d_.touch_range(address, address + bytes);
  for (LruCache* cache : {&l2_, &dtlb_, &l2_tlb_}) {
    cache->touch_range(address, address + bytes);
  }
}

unsigned MemorySystem::translate_code(std::uint64_t address, Cycle now) {
  if (itlb_.touch(address)) {
    return 0;
  }
  tally_.add(Activity::InstructionTlbMiss, now);
  tally_.add(Activity::InstructionTlbFill, now);
  if (l2_tlb_.touch(address)) {
    return config_.dtlb_miss_penalty;
  }
  tally_.add(Activity::InstructionL2TlbMiss, now);
  tally_.add(Activity::InstructionTableWalk, now);
  return config_.dtlb_miss_penalty + config_.table_walk_penalty;
}

unsigned MemorySystem::fetch_new_line(std::uint64_t line, Cycle now) {
  const std::uint64_t previous = std::exchange(fetch_line_, line);
  const unsigned translation = translate_code(line, now);
  if (l1i_.touch(line)) {
    return translation;
  }
  tally_.add(Activity::InstructionCacheFill, now);
  const bool in_l2 = l2_.touch(line);
  // The prefetcher runs on to the end of a page.
  if (line == previous + config_.l1i.line_bytes && line % config_.page_bytes != 0) {
    return kCodePrefetchCycles;
  }
  tally_.add(Activity::InstructionCacheMiss, now);
  const bool jumped = line != previous + config_.l1i.line_bytes;
  if (jumped && !l1i_.contains(line + config_.l1i.line_bytes) &&
      random_.fraction() < config_.fetch_run_on) {
    tally_.add(Activity::InstructionCacheMiss, now);
    tally_.add(Activity::InstructionCacheFill, now);
  }
  return translation + (in_l2 ? config_.l2_latency : config_.memory_latency);
}

Cycle MemorySystem::translate_data(std::uint64_t address, Cycle now, DataResult& result) {
  tally_.add(Activity::DataTlbAccess, now);
  if (dtlb_.touch(address)) {
    return now;
  }
  result.tlb_miss = true;
  tally_.add(Activity::DataTlbMiss, now);
  Cycle done = now + config_.dtlb_miss_penalty;
  if (!l2_tlb_.touch(address)) {
    tally_.add(Activity::DataL2TlbMiss, done);
    tally_.add(Activity::DataTableWalk, done);
    done += config_.table_walk_penalty;
  }
  tally_.add(Activity::DataTlbFill, done);
  return done;
}

bool MemorySystem::was_prefetched(std::uint64_t line) {
  const unsigned page_shift = std::countr_zero(config_.page_bytes);
  const std::uint64_t page = line >> page_shift;
  MissPattern& pattern = miss_patterns_[page % miss_patterns_.size()];
  const std::uint64_t stride =
      pattern.last_line >> page_shift == page ? line - pattern.last_line : 0;
  const bool repeats = stride != 0 && stride == pattern.stride;
  pattern = {line, stride};
  return repeats;
}

bool MemorySystem::bypasses_l1(const DataAccess& access, std::uint64_t line) {
  if (access.non_temporal) {
    return true;
  }
  if (!config_.streams_stores || stream_.end - stream_.begin <= kStreamThresholdBytes) {
    return false;
  }
  if (stream_.line != line) {
    stream_.line = line;
    stream_.bypasses = !l1d_.keep_streamed(line);
  }
  return stream_.bypasses;
}

void MemorySystem::access_line(const DataAccess& access, std::uint64_t line, Cycle start,
                               DataResult& result) {
  const Activity miss = access.store ? Activity::StoreMiss : Activity::LoadMiss;
  if (access.store && bypasses_l1(access, line)) {
    tally_.add(miss, start);
    result.cache_miss = true;
    result.done = std::max(result.done, start + 1);
    l2_.touch(line);
    return;
  }
  DataCache::Line* held = l1d_.find(line);
  if (held == nullptr) {
    bool wrote_back = false;
    held = &l1d_.fill(line, wrote_back);
    const bool in_l2 = l2_.touch(line);
    const bool prefetched = !(access.store && config_.streams_stores) && was_prefetched(line);
    // A prefetch counts as a load that misses and never retires.
    tally_.add(prefetched ? Activity::LoadMiss : miss, start);
    tally_.add(Activity::WriteBack, start, wrote_back ? 1 : 0);
    tally_.add(Activity::L2Miss, start, in_l2 ? 0 : 1);
    if (!prefetched) {
      result.cache_miss = true;
      held->arrives = start + (in_l2 ? config_.l2_latency : config_.memory_latency);
    }
  }
  held->dirty |= access.store;
  // A store retires without waiting for its line.
  const Cycle done = access.store ? start + 1 : std::max(start + config_.l1_latency, held->arrives);
  result.done = std::max(result.done, done);
}

DataResult MemorySystem::access(const DataAccess& access) {
  const std::uint64_t line_mask = -std::uint64_t{config_.l1d.line_bytes};
  const std::uint64_t last_byte = access.address + access.bytes - 1;
  tally_.add(access.store ? Activity::StoreUnitUop : Activity::LoadUnitUop, access.issue);
  if (access.non_temporal) {
    tally_.add(access.store ? Activity::NonTemporalStore : Activity::NonTemporalLoad, access.issue);
  }
  if (access.store) {
    stream_.begin = access.address == stream_.end ? stream_.begin : access.address;
    stream_.end = last_byte + 1;
  }

  DataResult result;
  Cycle start = translate_data(access.address, access.issue, result);
  access_line(access, access.address & line_mask, start, result);
  if (((access.address ^ last_byte) & line_mask) != 0) {
    tally_.add(Activity::LineCrossing, access.issue);
    if ((access.address ^ last_byte) >= config_.page_bytes) {
      tally_.add(Activity::PageCrossing, access.issue);
      start = translate_data(last_byte, start + 1, result);
    }
    access_line(access, last_byte & line_mask, start + 1, result);
  }
  return result;
}

}  // namespace m1pmu

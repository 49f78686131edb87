#include "sim/model/memory.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace m1pmu {
namespace {

// Adjacent stores become a stream after this many bytes.
constexpr std::uint64_t kStreamThresholdBytes = 256;

}  // namespace

MemorySystem::MemorySystem(const CoreConfig& config, std::uint64_t seed, ActivityTally& tally)
    : config_(config),
      tally_(&tally),
      random_(seed),
      l1i_(config.l1i),
      l1d_(config.l1d),
      l2_(config.l2),
      itlb_(config.itlb, config.page_bytes),
      dtlb_(config.dtlb, config.page_bytes),
      l2_tlb_(config.l2_tlb, config.page_bytes),
      just_filled_(CacheConfig{std::max<std::uint64_t>(config.l1d.bytes / 2, config.l1d.line_bytes),
                               1, config.l1d.line_bytes}),
      l2_link_(config.l1d.line_bytes, config.l2_bytes_per_cycle),
      memory_link_(config.l2.line_bytes, config.memory_bytes_per_cycle),
      memory_misses_(config.memory_latency, config.memory_misses) {}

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

// A prefetched translation counts as a fill and a table walk, but not as a TLB miss. That is a
// guess, which no reading shows.
unsigned MemorySystem::translate_code(std::uint64_t address, bool prefetched, Cycle now) {
  if (itlb_.touch(address)) {
    return 0;
  }
  const unsigned demanded = prefetched ? 0 : 1;
  tally_->add(Activity::InstructionTlbMiss, now, demanded);
  tally_->add(Activity::InstructionTlbFill, now);
  if (l2_tlb_.touch(address)) {
    return demanded * config_.dtlb_miss_penalty;
  }
  tally_->add(Activity::InstructionL2TlbMiss, now, demanded);
  tally_->add(Activity::InstructionTableWalk, now);
  return demanded * config_.dtlb_miss_penalty + config_.table_walk_penalty;
}

unsigned MemorySystem::fetch_missing_line(std::uint64_t line, bool follows, Cycle now) {
  const bool in_l2 = l2_.touch(line);
  tally_->add(Activity::InstructionCacheFill, now);
  tally_->add(Activity::InstructionL2Miss, now, in_l2 ? 0 : 1);
  // Code that runs on into the next line is prefetched, but not across a page boundary.
  if (follows && line % config_.page_bytes != 0) {
    return config_.fetch_line_cycles;
  }
  tally_->add(Activity::InstructionCacheMiss, now);
  if (!follows && !l1i_.contains(line + config_.l1i.line_bytes) &&
      random_.fraction() < config_.fetch_run_on) {
    tally_->add(Activity::InstructionCacheMiss, now);
    tally_->add(Activity::InstructionCacheFill, now);
    tally_->add(Activity::InstructionRunOn, now);
  }
  const unsigned delay = in_l2 ? config_.l2_latency : config_.memory_latency;
  tally_->add_cycles(Activity::InstructionMissCycle, now, now + delay);
  return delay;
}

FetchDelay MemorySystem::fetch_new_line(std::uint64_t line, Cycle now) {
  const bool follows = line == std::exchange(fetch_line_, line) + config_.l1i.line_bytes;
  tally_->add(Activity::FetchGroup, now);
  FetchDelay delay{.translation = translate_code(line, follows, now)};
  if (!l1i_.touch(line)) {
    delay.line = fetch_missing_line(line, follows, now);
    tally_->add_cycles(Activity::InstructionFillCycle, now, now + delay.line);
  }
  return delay;
}

Cycle MemorySystem::translate_data(const DataAccess& access, std::uint64_t address, Cycle now,
                                   DataResult& result) {
  tally_->add(Activity::DataTlbAccess, now);
  if (dtlb_.touch(address)) {
    return now;
  }
  result.tlb_miss = true;
  // The uop is replayed until the TLB has the entry. On a real M1 about half of the first replays
  // come too soon and miss again, so each access counts 1.5 misses on average.
  misses_twice_ = !misses_twice_;
  const unsigned misses = misses_twice_ ? 2 : 1;
  tally_->add(Activity::DataTlbMiss, now, misses);
  Cycle done = now + config_.dtlb_miss_penalty;
  if (!l2_tlb_.touch(address)) {
    tally_->add(Activity::DataL2TlbMiss, done, access.prefetch ? 0 : 1);
    tally_->add(Activity::DataTableWalk, done);
    done += config_.table_walk_penalty;
  }
  tally_->add(Activity::DataTlbFill, done);
  tally_->add(Activity::DataTlbAccess, done, misses);
  tally_->add(access.store ? Activity::StoreUnitUop : Activity::LoadUnitUop, done, misses);
  tally_->add(access.store ? Activity::StoreReplay : Activity::LoadReplay, done, misses);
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

bool MemorySystem::streams() const {
  return config_.streams_stores && stream_.end - stream_.begin > kStreamThresholdBytes;
}

bool MemorySystem::bypasses_l1(const DataAccess& access, std::uint64_t line) {
  if (access.non_temporal) {
    return true;
  }
  if (!streams()) {
    return false;
  }
  if (stream_.line != line) {
    stream_.line = line;
    stream_.bypasses = !l1d_.keep_streamed(line);
  }
  return stream_.bypasses;
}

// The cycle at which L2, and memory if needed, has the bandwidth to move a line. A line that a
// store fetches from memory takes a second transfer, for its write-back.
Cycle MemorySystem::transfer(Cycle start, bool in_l2, bool dirtied) {
  Cycle turn = l2_link_.reserve(start);
  if (!in_l2) {
    turn = std::max(turn, memory_link_.reserve(start));
    if (dirtied) memory_link_.reserve(start);
  }
  return turn;
}

DataCache::Line& MemorySystem::fill_line(const DataAccess& access, std::uint64_t line, Cycle start,
                                         DataResult& result) {
  using enum Activity;
  bool wrote_back = false;
  DataCache::Line& held = l1d_.fill(line, wrote_back);
  const bool in_l2 = l2_.touch(line);
  tally_->add(WriteBack, start, wrote_back ? 1 : 0);
  auto turn = just_filled_.touch(line) && in_l2 ? start : transfer(start, in_l2, access.store);
  if (!(access.store && config_.streams_stores) && was_prefetched(line)) {
    // A prefetch counts as a load that misses and never retires.
    for (const Activity each : {StridePrefetch, LoadUnitUop, DataTlbAccess, CacheLoad, LoadMiss}) {
      tally_->add(each, start);
    }
    tally_->add(L2PrefetchMiss, start, in_l2 ? 0 : 1);
    held.arrives = turn;
    result.done = std::max(result.done, turn);
    return held;
  }
  result.cache_miss = true;
  result.l2_miss |= !in_l2;
  const unsigned latency = in_l2 ? config_.l2_latency : config_.memory_latency;
  if (!in_l2) turn = std::max(turn, memory_misses_.reserve_until(start));
  held.arrives = std::max(start + latency, turn);
  // A store or prefetch does not wait for its line, but it does wait until the request can be sent.
  result.done = std::max(result.done, held.arrives - latency);
  tally_->cover(DataMissCycle, data_missing_until_, start, held.arrives);
  if (access.store) {
    tally_->add(StoreMiss, start);
    tally_->add(in_l2 ? L2Hit : L2StoreMiss, start);
    if (!in_l2) {
      tally_->cover(L2StoreMissCycle, stores_missing_until_, start, held.arrives);
    }
  } else {
    tally_->add(LoadMiss, start);
    tally_->add(access.prefetch ? SoftwarePrefetchMiss : DemandLoadMiss, start);
    tally_->add(in_l2 ? L2Hit : L2LoadMiss, start);
  }
  return held;
}

DataResult MemorySystem::prefetch_unmapped(Cycle issue) {
  using enum Activity;
  constexpr unsigned kTries = 2;  // 2.3 on a real Firestorm
  for (const Activity each : {DataTlbAccess, DataTlbMiss, LoadReplay, LoadUnitUop}) {
    tally_->add(each, issue, kTries);
  }
  tally_->add(LoadUnitUop, issue);
  return {.done = issue + 1, .tlb_miss = true};
}

Cycle MemorySystem::access_bad_address(bool store, Cycle issue) {
  using enum Activity;
  for (const Activity each : {store ? StoreUnitUop : LoadUnitUop, DataTlbAccess, DataTlbMiss}) {
    tally_->add(each, issue);
  }
  const auto walk = issue + config_.dtlb_miss_penalty;
  tally_->add(DataL2TlbMiss, walk);
  tally_->add(DataTableWalk, walk);
  return walk + config_.table_walk_penalty;
}

void MemorySystem::probe_store(std::uint64_t address, Cycle issue) {
  DataResult ignored;
  const Cycle start = translate_data({.store = true}, address, issue, ignored);
  tally_->add(Activity::StoreMiss, start, l1d_.find(address) == nullptr ? 1 : 0);
}

void MemorySystem::access_line(const DataAccess& access, std::uint64_t line, Cycle start,
                               DataResult& result) {
  if (access.store && bypasses_l1(access, line)) {
    tally_->add(Activity::StoreMiss, start);
    const bool in_l2 = l2_.touch(line);
    if (std::exchange(bypassed_line_, line) != line) {
      tally_->add(Activity::BypassedLine, start);
      start = transfer(start, in_l2, false);
    }
    result.cache_miss = true;
    result.done = std::max(result.done, start + 1);
    return;
  }
  DataCache::Line* held = l1d_.find(line);
  if (held == nullptr) {
    held = &fill_line(access, line, start, result);
  }
  held->dirty |= access.store;
  // A store or a prfm retires without waiting for its line.
  const Cycle done = access.store || access.prefetch
                         ? start + 1
                         : std::max(start + access.hit_latency, held->arrives);
  result.done = std::max(result.done, done);
}

DataResult MemorySystem::access(const DataAccess& access) {
  const std::uint64_t line_mask = -std::uint64_t{config_.l1d.line_bytes};
  const std::uint64_t last_byte = access.address + access.bytes - 1;
  tally_->add(access.store ? Activity::StoreUnitUop : Activity::LoadUnitUop, access.issue);
  tally_->add(access.store ? Activity::CacheStore : Activity::CacheLoad, access.issue);
  if (access.store) {
    stream_.begin =
        access.address == stream_.end && !access.atomic ? stream_.begin : access.address;
    stream_.end = last_byte + 1;
  }
  if (access.non_temporal) {
    tally_->add(access.store ? Activity::NonTemporalStore : Activity::NonTemporalLoad,
                access.issue);
  } else if (access.store && streams()) {
    // A real M1 counts these as non-temporal too.
    tally_->add(Activity::NonTemporalStore, access.issue);
    tally_->add(Activity::StreamedStore, access.issue);
  }

  DataResult result;
  Cycle start = translate_data(access, access.address, access.issue, result);
  access_line(access, access.address & line_mask, start, result);
  if (((access.address ^ last_byte) & line_mask) != 0) {
    tally_->add(Activity::LineCrossing, access.issue);
    if ((access.address ^ last_byte) >= config_.page_bytes) {
      tally_->add(Activity::PageCrossing, access.issue);
      start = translate_data(access, last_byte, start + 1, result);
    }
    access_line(access, last_byte & line_mask, start + 1, result);
  }
  return result;
}

}  // namespace m1pmu

#pragma once

#include <array>
#include <cstdint>

#include "base/random.h"
#include "model/config.h"
#include "sim/model/caches.h"
#include "sim/model/resources.h"
#include "sim/model/tally.h"

namespace m1pmu {

struct DataAccess {
  std::uint64_t address = 0;
  unsigned bytes = 0;
  Cycle issue = 0;
  bool store = false;
  bool non_temporal = false;
  bool prefetch = false;     // a prfm
  bool atomic = false;       // or exclusive; neither is ever part of a stream
  unsigned hit_latency = 0;  // of a load
};

struct DataResult {
  Cycle done = 0;
  // These count if the access retires.
  bool cache_miss = false;
  bool l2_miss = false;
  bool tlb_miss = false;
};

// How long fetch waits, in cycles.
struct FetchDelay {
  unsigned translation = 0;
  unsigned line = 0;
};

// Caches, TLBs and prefetchers. Addresses are not translated.
class MemorySystem {
 public:
  MemorySystem(const CoreConfig& config, std::uint64_t seed, ActivityTally& tally);

  // A copy counts in the tally of the original until this is called.
  void count_in(ActivityTally& tally) { tally_ = &tally; }
  void warm(std::uint64_t address, std::uint64_t bytes);

  DataResult access(const DataAccess& access);

  void set_runs_are_random(bool random) { l1d_.set_runs_are_random(random); }
  // See Core::learnt. The generator's state serves, since it changes with every random choice.
  [[nodiscard]] std::uint64_t learnt() const { return Random(random_).next(); }

  // Takes back the cycles after `end` that were counted for lines still on their way.
  void end_window(Cycle end) {
    tally_->trim(Activity::DataMissCycle, data_missing_until_, end);
    tally_->trim(Activity::L2StoreMissCycle, stores_missing_until_, end);
  }

  // A prfm of a page that is not mapped misses the TLB at each try, and fills nothing.
  DataResult prefetch_unmapped(Cycle issue);
  // Returns the cycle at which a walk of the page tables has found no entry.
  Cycle access_bad_address(bool store, Cycle issue);
  // A store on the wrong path finds out whether its line is there, but does not ask for it.
  void probe_store(std::uint64_t address, Cycle issue);

  FetchDelay fetch(std::uint64_t pc, Cycle now) {
    const std::uint64_t line = pc & -std::uint64_t{config_.l1i.line_bytes};
    return line == fetch_line_ ? FetchDelay{} : fetch_new_line(line, now);
  }

  // A taken branch ends a group even if its target is in the same line.
  void end_fetch_group(std::uint64_t target, Cycle now) {
    const std::uint64_t line = target & -std::uint64_t{config_.l1i.line_bytes};
    tally_->add(Activity::FetchGroup, now, line == fetch_line_ ? 1 : 0);
  }

 private:
  // What the stride prefetcher knows of one page.
  struct MissPattern {
    std::uint64_t last_line = 0;
    std::uint64_t stride = 0;
  };

  // A run of adjacent stores.
  struct StoreStream {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t line = 0;  // the last one asked about
    bool bypasses = false;   // whether that line bypasses L1D
  };

  FetchDelay fetch_new_line(std::uint64_t line, Cycle now);
  unsigned fetch_missing_line(std::uint64_t line, bool follows, Cycle now);
  unsigned translate_code(std::uint64_t address, bool prefetched, Cycle now);
  Cycle translate_data(const DataAccess& access, std::uint64_t address, Cycle now,
                       DataResult& result);
  DataCache::Line& fill_line(const DataAccess& access, std::uint64_t line, Cycle start,
                             DataResult& result);
  Cycle transfer(Cycle start, bool in_l2, bool dirtied);
  bool streams() const;
  void access_line(const DataAccess& access, std::uint64_t line, Cycle start, DataResult& result);
  bool bypasses_l1(const DataAccess& access, std::uint64_t line);
  bool was_prefetched(std::uint64_t line);

  CoreConfig config_;
  ActivityTally* tally_;
  Random random_;
  LruCache l1i_;
  DataCache l1d_;
  LruCache l2_;
  LruCache itlb_;
  LruCache dtlb_;
  LruCache l2_tlb_;
  // The most recently filled lines, up to half of L1D. A real L1D would still hold them, but
  // DataCache may have passed one through a fill buffer. So a second miss of one takes no
  // bandwidth.
  LruCache just_filled_;
  Link l2_link_;
  Link memory_link_;
  // Limits the misses in flight. N at once is modelled as N in each memory latency.
  Link memory_misses_;
  std::uint64_t fetch_line_ = ~std::uint64_t{0};
  std::array<MissPattern, 16> miss_patterns_{};
  StoreStream stream_;
  std::uint64_t bypassed_line_ = ~std::uint64_t{0};
  bool misses_twice_ = false;  // alternates, so that a DTLB miss counts 1.5 on average
  Cycle data_missing_until_ = 0;
  Cycle stores_missing_until_ = 0;
};

}  // namespace m1pmu

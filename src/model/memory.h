#pragma once

#include <array>
#include <cstdint>

#include "base/random.h"
#include "model/caches.h"
#include "model/config.h"
#include "model/tally.h"

namespace m1pmu {

struct DataAccess {
  std::uint64_t address = 0;
  unsigned bytes = 0;
  Cycle issue = 0;
  bool store = false;
  bool non_temporal = false;
};

struct DataResult {
  Cycle done = 0;
  // These count if the access retires.
  bool cache_miss = false;
  bool tlb_miss = false;
};

// Caches, TLBs and prefetchers. Addresses are not translated, and misses overlap without limit.
class MemorySystem {
 public:
  MemorySystem(const CoreConfig& config, std::uint64_t seed, ActivityTally& tally);

  void warm(std::uint64_t address, std::uint64_t bytes);

  DataResult access(const DataAccess& access);

  // How long fetch waits for the instruction at `pc`.
  unsigned fetch(std::uint64_t pc, Cycle now) {
    const std::uint64_t line = pc & -std::uint64_t{config_.l1i.line_bytes};
    return line == fetch_line_ ? 0 : fetch_new_line(line, now);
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
    bool bypasses = false;   // whether that line goes round L1D
  };

  unsigned fetch_new_line(std::uint64_t line, Cycle now);
  unsigned translate_code(std::uint64_t address, Cycle now);
  Cycle translate_data(std::uint64_t address, Cycle now, DataResult& result);
  void access_line(const DataAccess& access, std::uint64_t line, Cycle start, DataResult& result);
  bool bypasses_l1(const DataAccess& access, std::uint64_t line);
  bool was_prefetched(std::uint64_t line);

  CoreConfig config_;
  ActivityTally& tally_;
  Random random_;
  LruCache l1i_;
  DataCache l1d_;
  LruCache l2_;
  LruCache itlb_;
  LruCache dtlb_;
  LruCache l2_tlb_;
  std::uint64_t fetch_line_ = ~std::uint64_t{0};
  std::array<MissPattern, 16> miss_patterns_{};
  StoreStream stream_;
};

}  // namespace m1pmu

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "model/config.h"
#include "sim/model/tally.h"
#include "sim/model/zeroed_array.h"

namespace m1pmu {

// Maps the number of a line or page to its set.
class SetIndex {
 public:
  explicit SetIndex(std::uint64_t sets) : sets_(sets), power_of_two_(std::has_single_bit(sets)) {}

  [[nodiscard]] std::uint64_t sets() const { return sets_; }
  [[nodiscard]] std::uint64_t of(std::uint64_t block) const {
    return power_of_two_ ? block & (sets_ - 1) : block % sets_;
  }

 private:
  std::uint64_t sets_;
  bool power_of_two_;
};

// A cache or TLB that evicts the least recently used block of a set.
class LruCache {
 public:
  explicit LruCache(const CacheConfig& config);
  LruCache(const TlbConfig& config, unsigned page_bytes);

  // Returns whether the block was present, and makes it the most recently used of its set.
  bool touch(std::uint64_t address) {
    const std::uint64_t block = address >> block_shift_;
    std::uint64_t* set = &tags_[index_.of(block) * ways_];
    return set[0] == block + 1 || move_to_front(set, block + 1);
  }

  [[nodiscard]] bool contains(std::uint64_t address) const;

  // As if each block of [begin, end) were touched in order.
  void touch_range(std::uint64_t begin, std::uint64_t end);

 private:
  bool move_to_front(std::uint64_t* set, std::uint64_t tag) const;

  SetIndex index_;
  unsigned ways_;
  unsigned block_shift_;
  ZeroedArray<std::uint64_t> tags_;  // most recent first; the block's number plus one, or 0
};

// L1D. Apple's replacement policy is not published. But when code cycles through more lines than
// fit, the real cache still hits on as many as it can hold, where LRU would miss on all. To match
// that, a missing line evicts another only if its own previous use was more recent than the
// victim's (after LIRS; Jiang and Zhang, 2002). Otherwise it passes through one of a few fill
// buffers.
class DataCache {
 public:
  struct Line {
    std::uint64_t tag = 0;  // the line's number plus one, or 0
    Cycle arrives = 0;
    std::uint32_t last_use = 0;
    bool dirty = false;
  };

  explicit DataCache(const CacheConfig& config);

  // Null on a miss.
  Line* find(std::uint64_t address);
  // Makes room for a line that missed, and says whether that wrote another back.
  Line& fill(std::uint64_t address, bool& wrote_back);
  // Tries to keep a line that a stream of stores writes, and returns whether it could. Such lines
  // may use only half of the ways.
  bool keep_streamed(std::uint64_t address);

  // As if each line of [begin, end) were read in order.
  void touch_range(std::uint64_t begin, std::uint64_t end);

  // See Core::set_runs_are_random.
  void set_runs_are_random(bool random) { on_miss_ = random ? kPatient : kAtOnce; }

 private:
  static constexpr std::size_t kFillBuffers = 16;
  static constexpr std::size_t kRememberedLines = 1U << 16;

  // A missing line evicts the oldest of its set only if the time since its own last use is under
  // 1/`margin` of that line's age, on `wins` misses in a row.
  struct Admission {
    std::uint32_t margin;
    std::uint8_t wins;
  };
  // The rule for random runs. Short runs that start at random places in a long pointer chain
  // sometimes overlap. If one repeated use admitted a line, the cache would come to hold whole
  // stretches of the chain, and each run would either always hit or always miss.
  static constexpr Admission kPatient = {16, 6};
  static constexpr Admission kAtOnce = {1, 1};

  [[nodiscard]] std::uint64_t tag_of(std::uint64_t address) const {
    return (address >> line_shift_) + 1;
  }
  std::span<Line> set_of(std::uint64_t tag) { return {&lines_[index_.of(tag) * ways_], ways_}; }
  Line* find_in(std::span<Line> lines, std::uint64_t tag);
  Line* victim_in(std::span<Line> lines, std::uint64_t tag, Admission rule);
  void replace(Line& line, std::uint64_t tag);

  SetIndex index_;
  unsigned ways_;
  unsigned line_shift_;
  std::vector<Line> lines_;
  std::array<Line, kFillBuffers> buffers_{};
  std::size_t next_buffer_ = 0;
  std::uint32_t uses_ = 0;
  Admission on_miss_ = kPatient;
  ZeroedArray<std::uint32_t> last_uses_;  // of evicted lines, by tag; 0 if never used
  ZeroedArray<std::uint8_t> wins_;        // each line's wins in a row, by tag
};

}  // namespace m1pmu

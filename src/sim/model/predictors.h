#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/config.h"
#include "sim/model/prepared.h"
#include "sim/model/tally.h"
#include "sim/model/zeroed_array.h"

namespace m1pmu {

// Hashes of the last few taken branches, for several lengths of history. The first length is zero.
class PathHistory {
 public:
  static constexpr std::size_t kLengths = 4;

  explicit PathHistory(unsigned longest);

  void record(std::uint64_t pc, std::uint64_t target);
  [[nodiscard]] std::uint64_t hash(std::size_t length) const { return windows_[length].hash; }

 private:
  struct Window {
    unsigned length = 0;
    std::uint64_t weight_of_oldest = 1;
    std::uint64_t hash = 0;
  };

  std::array<Window, kLengths> windows_;
  std::vector<std::uint64_t> branches_;
  std::size_t recorded_ = 0;
};

// Remembers what a branch did after each path, and trusts the longest path that it knows (a small
// TAGE; Seznec and Michaud, 2006). Apple's own structure is not published. A guess is a direction,
// or the low bits of a target.
class PathPredictor {
 public:
  explicit PathPredictor(unsigned index_bits);

  // 0 for a branch that it does not know.
  [[nodiscard]] std::uint32_t guess(std::uint64_t pc, const PathHistory& history) const;
  // Returns the guess that it would have made.
  std::uint32_t learn(std::uint64_t pc, const PathHistory& history, std::uint32_t outcome);
  [[nodiscard]] std::uint64_t learnt() const { return digest_; }

 private:
  struct Entry {
    std::uint32_t guess = 0;
    std::uint32_t tag : 30 = 0;
    std::uint32_t confidence : 2 = 0;
  };
  struct Place {
    std::size_t length;
    std::size_t index;
    std::uint32_t tag;
  };

  [[nodiscard]] Place place_of(std::uint64_t pc, const PathHistory& history,
                               std::size_t length) const;
  [[nodiscard]] Place longest_match(std::uint64_t pc, const PathHistory& history) const;
  void set(std::size_t index, Entry entry);

  unsigned index_bits_;
  std::uint64_t digest_ = 0;
  ZeroedArray<Entry> entries_;  // a table for each length of history
};

class BranchPredictor {
 public:
  explicit BranchPredictor(const CoreConfig& config);

  struct Verdict {
    bool mispredicted = false;
    std::optional<std::uint64_t> fetched;  // where fetch went, if it had anywhere to go
  };

  // Predicts a branch, then learns what it really did.
  Verdict resolve(const Instruction& branch, std::uint64_t pc, bool taken, std::uint64_t target);

  // Where fetch goes after an instruction on the wrong path, without training the predictors.
  [[nodiscard]] std::optional<std::uint64_t> follow(const Instruction& instruction,
                                                    std::uint64_t pc) const;

  // See Core::learnt, as for the other predictors.
  [[nodiscard]] std::uint64_t learnt() const { return directions_.learnt() - targets_.learnt(); }

 private:
  std::optional<std::uint64_t> pop_return();
  void push_return(std::uint64_t address);

  PathHistory history_;
  PathPredictor directions_;
  PathPredictor targets_;
  std::vector<std::uint64_t> returns_;  // a ring, so deep calls overwrite the oldest entries
  std::size_t next_return_ = 0;
  std::size_t return_depth_ = 0;
};

// The first-level branch target buffer. It is direct-mapped, which reproduces how Firestorm slows
// down gradually past 1024 branches. The real index function is not published, so branches get
// entries in the order in which they first run, and collide only once it is full.
class TargetBuffer {
 public:
  enum class Found { Target, OtherTarget, Nothing };

  explicit TargetBuffer(unsigned entries) : entries_(entries) {}

  // Says what it held for this branch, and then holds this target.
  Found learn(std::uint64_t pc, std::uint64_t target);

 private:
  // The size of `places_`. It is prime, so that branches at a power-of-two stride do not collide.
  static constexpr std::size_t kKnownBranches = 32749;

  struct Entry {
    std::uint64_t pc = 0;
    std::uint64_t target = 0;
  };

  std::vector<Entry> entries_;
  ZeroedArray<std::uint32_t> places_{kKnownBranches};  // by address; from 1, or 0 if it never ran
  std::uint32_t last_place_ = 0;
};

// Notices loads that keep reading one address or one value, as P cores do from M2 and M3 on.
// A wrong guess costs nothing here, because its cost on a real core is not published.
class LoadPredictor {
 public:
  struct Guessed {
    bool address = false;
    bool value = false;
  };

  // Says what it would have guessed correctly, and then learns from this load.
  Guessed learn(std::uint64_t pc, std::uint64_t address, std::uint64_t value);
  [[nodiscard]] std::uint64_t learnt() const { return digest_; }

 private:
  struct Streak {
    std::uint64_t last = 0;
    unsigned repeats = 0;

    bool predicts(std::uint64_t next);
  };
  struct Entry {
    std::uint64_t pc = 0;
    Streak address;
    Streak value;
  };

  std::array<Entry, 1021> entries_{};
  std::uint64_t digest_ = 0;
};

// Decides whether a load waits for an older store to the same bytes, or runs ahead and is replayed.
class StoreLoadPredictor {
 public:
  void record_store(std::uint64_t address, unsigned bytes, Cycle issue);

  // When the last store to any of these bytes issues.
  [[nodiscard]] Cycle store_issue(std::uint64_t address, unsigned bytes) const;

  // Whether a load that is ready before its store waits. One that does not will wait next time.
  bool waits(std::uint64_t pc);
  [[nodiscard]] std::uint64_t learnt() const;

 private:
  static constexpr unsigned kGranuleBytes = 8;

  struct Granule {
    std::uint64_t number = 0;
    Cycle issue = 0;
    unsigned written_bytes = 0;  // a mask
  };

  static unsigned byte_mask(std::uint64_t granule, std::uint64_t address, unsigned bytes);

  std::array<Granule, 256> granules_{};
  std::array<std::uint64_t, 127> learnt_loads_{};
  unsigned cautious_loads_ = 0;
};

}  // namespace m1pmu

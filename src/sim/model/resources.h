#pragma once

// The structures that make a uop wait. Each answers "when is there room?" from the times already
// given to older uops, so that nothing steps through cycles.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "model/costs.h"
#include "sim/model/tally.h"

namespace m1pmu {

// Entries that are freed in the order in which they were taken.
class InOrderPool {
 public:
  explicit InOrderPool(unsigned size)
      : size_(size), mask_(std::bit_ceil(size) - 1), freed_(mask_ + 1) {}

  [[nodiscard]] Cycle has_room_at(unsigned entries) const {
    return freed_[(taken_ + entries - 1 - size_) & mask_];
  }

  void take(unsigned entries, Cycle until) {
    for (; entries > 0; --entries) {
      freed_[taken_++ & mask_] = until;
    }
  }

  void keep_newest(Cycle until) { freed_[(taken_ - 1) & mask_] = until; }

 private:
  std::size_t size_;
  std::size_t mask_;
  std::size_t taken_ = 0;
  std::vector<Cycle> freed_;
};

// Uops that wait to issue, which they do in any order. It keeps the `size` latest times of issue,
// sorted: a new uop has room once the earliest of those has passed.
class Scheduler {
 public:
  explicit Scheduler(unsigned size)
      : size_(size), mask_(std::bit_ceil(size) - 1), issues_(mask_ + 1) {}

  [[nodiscard]] Cycle has_room_at() const { return issues_[first_ & mask_]; }

  void hold(Cycle until) {
    std::size_t place = first_++ + size_;
    for (; place > first_ && issues_[(place - 1) & mask_] > until; --place) {
      issues_[place & mask_] = issues_[(place - 1) & mask_];
    }
    issues_[place & mask_] = until;
  }

 private:
  std::size_t size_;
  std::size_t mask_;
  std::size_t first_ = 0;
  std::vector<Cycle> issues_;
};

// Which pipes are taken in each of the coming cycles.
class PipeReservations {
 public:
  // The first cycle from `ready` with a free pipe. No later uop can be ready before `floor`.
  Cycle first_free(const UopCost& cost, Cycle ready, Cycle floor) {
    const std::size_t index = cost.group;
    const Cycle full_until = std::max(full_until_[index], floor);
    Cycle cycle = std::max(ready, full_until);
    while ((cost.pipes & ~taken_in(cycle)) == 0) {
      ++cycle;
    }
    if (ready <= full_until) {
      full_until_[index] = cycle;
    }
    return cycle;
  }

  // `cycle` must have come from first_free. Returns whether every pipe was idle in it.
  bool take(const UopCost& cost, Cycle cycle) {
    const PipeMask taken = taken_in(cycle);
    const unsigned free = cost.pipes & ~taken;
    const unsigned lowest = free & -free;
    for (Cycle each = cycle; each < cycle + cost.busy; ++each) {
      cycles_[each % kHorizon] = each / kHorizon << kMaskBits | taken_in(each) | lowest;
    }
    return taken == 0;
  }

 private:
  // Reservations further apart than this overwrite each other. Only uops behind a chain of misses
  // are that far ahead, and they are too few to compete for pipes.
  static constexpr std::size_t kHorizon = 2048;
  static constexpr unsigned kMaskBits = 32;

  [[nodiscard]] PipeMask taken_in(Cycle cycle) const {
    const std::uint64_t entry = cycles_[cycle % kHorizon];
    return entry >> kMaskBits == cycle / kHorizon ? static_cast<PipeMask>(entry) : 0;
  }

  std::array<Cycle, kMostPipeGroups> full_until_{};  // where a search for a free pipe can start
  // The high bits say which turn of the ring a cycle is in, and the low bits are a PipeMask.
  std::array<std::uint64_t, kHorizon> cycles_{};
};

}  // namespace m1pmu

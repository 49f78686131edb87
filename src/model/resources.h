#pragma once

// The structures that make a uop wait. Each answers "when is there room?" from the times already
// given to older uops, so that nothing steps through cycles.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "model/costs.h"
#include "model/tally.h"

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
class PipeCalendar {
 public:
  explicit PipeCalendar(CoreDesign design) {
    for (std::size_t pipes = 0; pipes < kPipeClassCount; ++pipes) {
      masks_.at(pipes) = pipe_mask(design, static_cast<Pipes>(pipes));
    }
  }

  // The first cycle from `ready` with a free pipe. No later uop can be ready before `floor`.
  Cycle first_free(Pipes pipes, Cycle ready, Cycle floor) {
    const auto index = static_cast<std::size_t>(pipes);
    const Cycle full_until = std::max(full_until_[index], floor);
    Cycle cycle = std::max(ready, full_until);
    while ((masks_[index] & ~taken_in(cycle)) == 0) {
      ++cycle;
    }
    if (ready <= full_until) {
      full_until_[index] = cycle;
    }
    return cycle;
  }

  // `cycle` must have come from first_free.
  void take(const UopCost& cost, Cycle cycle) {
    const unsigned free = masks_[static_cast<std::size_t>(cost.pipes)] & ~taken_in(cycle);
    const unsigned lowest = free & -free;
    for (Cycle each = cycle; each < cycle + cost.busy; ++each) {
      days_[each % kHorizon] = each << kMaskBits | taken_in(each) | lowest;
    }
  }

 private:
  // Bookings further apart than this overwrite each other. Only uops behind a chain of misses are
  // that far ahead, and they are too few to compete for pipes.
  static constexpr std::size_t kHorizon = 2048;
  static constexpr unsigned kMaskBits = 16;

  [[nodiscard]] PipeMask taken_in(Cycle cycle) const {
    const std::uint64_t day = days_[cycle % kHorizon];
    return day >> kMaskBits == cycle ? static_cast<PipeMask>(day) : 0;
  }

  std::array<PipeMask, kPipeClassCount> masks_{};
  std::array<Cycle, kPipeClassCount> full_until_{};  // spares the search through a backlog
  std::array<std::uint64_t, kHorizon> days_{};       // a cycle, and below it a PipeMask
};

}  // namespace m1pmu

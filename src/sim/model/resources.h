#pragma once

// The structures that make a uop wait. Each answers "when is there room?" from the times already
// given to older uops, so that nothing steps through cycles.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "model/config.h"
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
  // These have another type than Cycle, so the compiler knows that a store to `freed_` cannot
  // change them, and keeps them in registers.
  unsigned size_;
  unsigned mask_;
  unsigned taken_ = 0;
  std::vector<Cycle> freed_;
};

// Uops that wait to issue, which they do in any order. It keeps the `size` latest issue cycles,
// sorted. A new uop has room once the earliest of those has passed.
class Scheduler {
 public:
  explicit Scheduler(unsigned size)
      : size_(size), mask_(std::bit_ceil(size) - 1), issues_(mask_ + 1) {}

  [[nodiscard]] Cycle has_room_at() const { return issues_[first_ & mask_]; }

  void hold(Cycle until) {
    const std::size_t first = ++first_;
    std::size_t place = first - 1 + size_;
    for (; place > first && issues_[(place - 1) & mask_] > until; --place) {
      issues_[place & mask_] = issues_[(place - 1) & mask_];
    }
    issues_[place & mask_] = until;
  }

 private:
  unsigned size_;
  unsigned mask_;
  std::size_t first_ = 0;
  std::vector<Cycle> issues_;
};

// A unit's scheduler has a part for each pipe, so a uop that only some pipes can run has fewer
// entries. The number is interpolated linearly between that for one pipe and that for all, which
// fits Jiajie Chen's readings of M1 and M4.
class GroupSchedulers {
 public:
  explicit GroupSchedulers(const CoreConfig& config);

  // Null if the group has all of its unit's scheduler.
  Scheduler* of(std::uint8_t group) {
    return places_[group] == 0 ? nullptr : &schedulers_[places_[group] - 1];
  }

 private:
  std::array<std::uint8_t, kMostPipeGroups>
      places_{};  // index + 1 into schedulers_; equal groups share one
  std::vector<Scheduler> schedulers_;
};

// A bus that carries one transfer at a time. Transfers are requested in program order and not in
// order of time, so it remembers when it is busy and fits new ones into the gaps.
class Link {
 public:
  // One transfer takes `cycles / transfers` cycles.
  Link(unsigned cycles, unsigned transfers)
      : duration_((Time{cycles} << kFractionBits) / transfers) {}

  // When a transfer that is asked for at `cycle` gets its turn.
  Cycle reserve(Cycle cycle);
  // Reserves a transfer, and returns when it ends.
  Cycle reserve_until(Cycle cycle) { return reserve(cycle) + (duration_ >> kFractionBits); }

 private:
  using Time = std::uint64_t;
  static constexpr unsigned kFractionBits = 8;
  static constexpr std::size_t kRememberedSpans = 64;

  struct Span {
    Time begin;
    Time end;
  };

  Time duration_;
  std::vector<Span> busy_;  // sorted, and not overlapping
};

// Which pipes are taken in each of the coming cycles. A uop has room in a cycle if it and the older
// uops of that cycle can each be given a pipe, so the pipes' numbers make no difference.
class PipeReservations {
 public:
  explicit PipeReservations(const std::vector<PipeGroup>& groups);

  // The first cycle from `ready` with a free pipe. No later uop can be ready before `floor`.
  // A cost with no pipes is that of a unit whose limit is lifted, and never waits.
  Cycle first_free(const UopCost& cost, Cycle ready, Cycle floor) {
    if (cost.pipes == 0) return std::max(ready, floor);
    Cycle& known_full = full_until_[cost.group];
    const Cycle full_until = std::max(known_full, floor);
    const Cycle cycle = next_free(cost.pipes, std::max(ready, full_until));
    if (ready <= full_until) {
      known_full = cycle;
    }
    return cycle;
  }

  // `cycle` must have just come from first_free. Returns whether every pipe was idle in it.
  bool take(const UopCost& cost, Cycle cycle) {
    if (cost.pipes == 0) return false;
    const bool idle = place(cost.group, cost.pipes, cycle);
    for (unsigned more = cost.busy; more > 1; --more) {
      cycle = next_free(cost.pipes, cycle + 1);
      place(cost.group, cost.pipes, cycle);
    }
    return idle;
  }

  // Undoes the first cycle of the last take.
  void give_back(const UopCost& cost, Cycle cycle);

 private:
  // Reservations further apart than this overwrite each other. Only uops behind a chain of misses
  // are that far ahead, and they are too few to compete for pipes.
  static constexpr std::size_t kHorizon = 2048;

  struct Taken {
    Cycle cycle = kNever;
    PipeMask pipes = 0;
    PipeMask settled = 0;  // pipes whose uops are known to fit on no other pipe
  };

  Cycle next_free(PipeMask pipes, Cycle cycle) {
    for (;; ++cycle) {
      const Taken& taken = cycles_[cycle % kHorizon];
      if (taken.cycle != cycle || (pipes & ~taken.pipes) != 0) return cycle;
      if ((pipes & ~taken.settled) != 0 && make_room(pipes, cycle)) return cycle;
    }
  }

  bool place(std::uint8_t group, PipeMask pipes, Cycle cycle) {
    Taken& taken = cycles_[cycle % kHorizon];
    if (taken.cycle != cycle) taken = {cycle};
    const int pipe = std::countr_zero(pipes & ~taken.pipes);
    groups_on_[cycle % kHorizon][pipe] = group;
    return std::exchange(taken.pipes, taken.pipes | PipeMask{1} << pipe) == 0;
  }

  bool make_room(PipeMask pipes, Cycle cycle);
  bool vacate(PipeMask pipes, Cycle cycle, PipeMask& seen);

  std::array<PipeMask, kMostPipeGroups> group_pipes_{};
  std::array<Cycle, kMostPipeGroups> full_until_{};  // where a search for a free pipe can start
  std::array<Taken, kHorizon> cycles_{};
  // The group of the uop on each pipe that is taken.
  std::array<std::array<std::uint8_t, std::numeric_limits<PipeMask>::digits>, kHorizon>
      groups_on_{};
};

}  // namespace m1pmu

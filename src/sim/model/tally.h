#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "sim/model/activity.h"

namespace m1pmu {

// Counted from when the core was made.
using Cycle = std::uint64_t;
inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

// A short list of things with a count for each. It needs no allocation.
template <typename Thing, std::size_t Capacity>
class Amounts {
 public:
  struct Entry {
    Thing thing;
    std::uint8_t amount;
  };

  void add(Thing thing, unsigned amount = 1) {
    if (amount == 0) {
      return;
    }
    const auto index = static_cast<std::size_t>(
        std::find_if(begin(), end(), [thing](Entry entry) { return entry.thing == thing; }) -
        begin());
    entries_.at(index).thing = thing;
    entries_.at(index).amount += amount;
    size_ += index == size_ ? 1 : 0;
  }

  [[nodiscard]] const Entry* begin() const { return entries_.data(); }
  [[nodiscard]] const Entry* end() const { return entries_.data() + size_; }

 private:
  std::array<Entry, Capacity> entries_{};
  std::uint8_t size_ = 0;
};

// What one instruction counts each time it runs. For speed, a tally only counts the runs in
// `times`, and multiplies when its window ends. The object must last until then.
struct ActivityAmounts : Amounts<Activity, 12> {
  mutable std::uint64_t times = 0;
};

// The counts of one window. Each comes with its cycle, and those from the deadline on are dropped.
class ActivityTally {
 public:
  void add(Activity activity, Cycle cycle, std::uint64_t amount = 1) {
    counts_[activity] += cycle < deadline_ ? amount : 0;
  }

  // Undoes an add().
  void take_back(Activity activity, Cycle cycle, std::uint64_t amount) {
    counts_[activity] -= cycle < deadline_ ? amount : 0;
  }

  void add(const ActivityAmounts& amounts, Cycle cycle) {
    if (cycle < deadline_ && amounts.times++ == 0) repeated_.push_back(&amounts);
  }

  // Adds `each` for every cycle of [from, to).
  void add_cycles(Activity activity, Cycle from, Cycle to, unsigned each = 1) {
    to = std::min(to, deadline_);
    counts_[activity] += to > from ? (to - from) * each : 0;
  }

  // Like add_cycles(), for spans that may overlap, so that each cycle counts once. `until` is the
  // end of the spans so far. Any part of a span before it is assumed to be counted already.
  void cover(Activity activity, Cycle& until, Cycle from, Cycle to) {
    if (to > until) {
      add_cycles(activity, std::max(from, until), to);
      until = to;
    }
  }

  // Takes back what `cover` counted from `end` on.
  void trim(Activity activity, Cycle& until, Cycle end) {
    const Cycle counted_until = std::min(std::exchange(until, end), deadline_);
    counts_[activity] -= counted_until > end ? std::min(counted_until - end, counts_[activity]) : 0;
  }

  [[nodiscard]] const ActivityCounts& so_far() const { return counts_; }
  void set_deadline(Cycle deadline) { deadline_ = deadline; }

  // Starts the next window, which has no deadline.
  ActivityCounts take() {
    for (const ActivityAmounts* amounts : repeated_) {
      const std::uint64_t times = std::exchange(amounts->times, 0);
      for (const auto entry : *amounts) counts_[entry.thing] += entry.amount * times;
    }
    repeated_.clear();
    deadline_ = kNever;
    return std::exchange(counts_, {});
  }

 private:
  ActivityCounts counts_;
  std::vector<const ActivityAmounts*> repeated_;
  Cycle deadline_ = kNever;
};

}  // namespace m1pmu

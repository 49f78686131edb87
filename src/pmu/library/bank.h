#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/countable.h"

namespace m1pmu {

// Events that are counted together over a region of the calling thread. Each region calls
// prepare(), start(), stop() and add_counts(), in that order. Some of the work of start() and
// stop() gets counted, so as much as possible is done in the other two.
class CounterBank {
 public:
  virtual ~CounterBank() = default;

  // Sets the events to count from now on. If it cannot count them, it throws the reason and keeps
  // the earlier ones.
  virtual void choose(const std::vector<Countable>& events) = 0;

  // Throws Access if this region cannot be counted.
  virtual void prepare() = 0;
  virtual void start() = 0;
  virtual void stop() = 0;
  // Adds to each event's total. Throws Access unless the counts cover the whole region.
  virtual void add_counts(std::span<std::uint64_t> totals) = 0;
};

// Throws, naming the events that clash, unless they all fit on Apple's counters at once.
void require_no_clash(std::span<const Event> events, ErrorKind kind);

}  // namespace m1pmu

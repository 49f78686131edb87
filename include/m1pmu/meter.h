// Counts events over a region of one's own program: through the m1pmu module where it can, and
// through perf where it cannot.
//
//   m1pmu::Meter meter("inst_branch,branch_mispred_nonspec");
//   const m1pmu::Tally tally = meter.count([&] { std::sort(keys.begin(), keys.end()); });
//   if (tally) std::cout << tally["branch_mispred_nonspec"] << " in " << tally["cycles"];
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "m1pmu/system_registers.h"

namespace m1pmu {

// what() says what was seen, and what to do.
class MeterError : public std::runtime_error {
 public:
  enum class Kind {
    BadRequest,  // an unknown event, events that do not fit together, no such CPU, or misuse
    NoAccess,    // the CPU asked for is busy, or the count asked for could not be had
  };

  MeterError(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

struct MeterOptions {
  enum class Core { Performance, Efficiency, Middle };  // Middle: the "M" cores of M5 Pro and Max
  std::optional<Core> core;  // by default that of `cpu`, or else a performance core
  std::optional<int> cpu;    // by default a free one of that type
};

class MeterPlan;
struct MeterCounts;

// What one region counted, or why it has no counts.
class Tally {
 public:
  struct Count {
    std::string name;  // on Apple's PMU, Apple's name for the event or else its id
    std::uint64_t value;
  };

  // True if every event that was listed, or that has a Handle, was counted. Otherwise error() is
  // about the first that was not, and the others can still be read.
  explicit operator bool() const { return error_.empty(); }
  const std::string& error() const { return error_; }

  // Whether the thread was switched out during the region. The counts are still its own, but it may
  // have come back to colder caches and predictors.
  bool preempted() const { return preempted_; }

  // Cycles, instructions, and then the other events in the order asked, if they were counted.
  const std::vector<Count>& counts() const { return counts_; }
  // Takes any spelling that Meter does. Throws MeterError if it was not counted.
  std::uint64_t operator[](std::string_view event) const;
  // The same for a metric, such as "ipc", or an event. A share is a fraction of 1.
  double metric(std::string_view name) const;
  // Why an event or a metric has no value, or else "". It throws no MeterError.
  std::string why_not(std::string_view name) const;

 private:
  friend class Meter;

  Tally() = default;

  std::shared_ptr<const MeterPlan> plan_;
  std::shared_ptr<const MeterCounts> totals_;
  std::vector<Count> counts_;
  std::string error_;
  bool preempted_ = false;
};

// Counts a list of events on the thread that made it, which is the only one that may use it. While
// the meter lives, that thread is pinned to the CPU whose PMU it leases, or under perf is kept to
// one type of core. Afterwards it gets its old affinity back.
class Meter {
 public:
  // Where Region::read() finds an event.
  class Handle {
    friend class Meter;
    friend class Region;
    static constexpr int kNoCounter = -1;
    Handle(int counter, std::uint64_t start) : counter_(counter), start_(start) {}

    int counter_;
    std::uint64_t start_;  // the counter's value at the start; with kNoCounter, the event's index
  };

  // `events` is a comma-separated list of the events and metrics that `m1pmu stat -e` takes. Cycles
  // and instructions are always counted, if they can be. Throws MeterError for a wrong request, and
  // not because this machine cannot count an event: each Tally says that.
  explicit Meter(std::string_view events = "", const MeterOptions& options = {});
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  int cpu() const;           // under perf, the one that the calling thread is on now
  std::string core() const;  // "firestorm", or "unknown" on another maker's chip
  bool through_module() const;

  // Throws MeterError if the event is not one of this meter's.
  Handle handle(std::string_view event) const;

  // Counts one call of `work`.
  template <typename Work>
  Tally count(Work&& work);

 private:
  friend class Region;
  struct State;

  std::uint64_t begin_region();  // returns the PMCR0 that starts the counters, or 0 under perf
  std::uint64_t read_in_region(std::size_t entry) const;
  Tally end_region();
  void abandon_region() noexcept;

  std::unique_ptr<State> state_;
};

// Counts from its construction until stop(), or until it goes out of scope.
class Region {
 public:
  // Throws MeterError if the meter has a region open, or belongs to another thread.
  [[gnu::always_inline]] explicit Region(Meter& meter)
      : meter_(&meter), pmcr0_(meter.begin_region()) {
    if (pmcr0_ != 0) detail::write_pmcr0(pmcr0_);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (meter_ == nullptr) return;
    if (pmcr0_ != 0) detail::write_pmcr0(detail::kPmcr0Stopped);
    meter_->abandon_region();
  }

  // What read() returns if it knows that there is no count.
  static constexpr std::uint64_t kNotCounted = ~std::uint64_t{0};

  // The count so far, from an isb and an MRS, or from a system call where perf counts the event. It
  // is right only if stop() then reports no error.
  [[gnu::always_inline]] std::uint64_t read(Meter::Handle event) const {
    if (meter_ == nullptr) throw_stopped();
    if (event.counter_ == Meter::Handle::kNoCounter) return meter_->read_in_region(event.start_);
    detail::synchronize();
    const std::uint64_t value = detail::read_counter(event.counter_);
    return value < event.start_ ? 0 : value - event.start_;
  }

  // Throws MeterError only if it is called twice.
  [[gnu::always_inline]] Tally stop() {
    if (meter_ == nullptr) throw_stopped();
    if (pmcr0_ != 0) detail::write_pmcr0(detail::kPmcr0Stopped);
    return std::exchange(meter_, nullptr)->end_region();
  }

 private:
  [[noreturn]] static void throw_stopped();

  Meter* meter_;  // null once stopped
  std::uint64_t pmcr0_;
};

template <typename Work>
Tally Meter::count(Work&& work) {
  Region region(*this);
  std::forward<Work>(work)();
  return region.stop();
}

}  // namespace m1pmu

// Counts hardware events over a region of one's own program, on Apple silicon under Linux with the
// m1pmu module loaded.
//
//   m1pmu::Meter meter("inst_branch,branch_mispred_nonspec");
//   const m1pmu::Tally tally = meter.count([&] { std::sort(keys.begin(), keys.end()); });
//   if (tally) std::cout << tally["branch_mispred_nonspec"] << " in " << tally["cycles"];
#pragma once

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
    NoAccess,    // no Apple CPU, no module, no permission, a busy CPU, or a lost lease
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

// What one region counted, or why it has no counts.
class Tally {
 public:
  struct Count {
    std::string name;  // Apple's name for the event, or else its id
    std::uint64_t value;
  };

  // False if the lease was lost or someone else wrote the PMU.
  explicit operator bool() const { return error_.empty(); }
  const std::string& error() const { return error_; }

  // The thread was switched out meanwhile. The counts are still its own, but it may have come back
  // to colder caches and predictors.
  bool preempted() const { return preempted_; }

  // Cycles, instructions, and then the other events in the order asked. Empty after an error.
  const std::vector<Count>& counts() const { return counts_; }
  // Takes any spelling that Meter does. Throws MeterError if it was not counted.
  std::uint64_t operator[](std::string_view event) const;

 private:
  friend class Meter;

  Tally() = default;

  std::shared_ptr<const MeterPlan> plan_;
  std::vector<Count> counts_;
  std::string error_;
  bool preempted_ = false;
};

// A lease of one CPU's PMU, and the events to count there. While it lives, the thread that made it
// is pinned to that CPU, and only that thread may use it. It then gets its old affinity back.
class Meter {
 public:
  // Where Region::read() finds an event.
  class Handle {
    friend class Meter;
    friend class Region;
    Handle(int counter, std::uint64_t start) : counter_(counter), start_(start) {}

    int counter_;
    std::uint64_t start_;
  };

  // `events` is a comma-separated list of names in any letter case, or of ids such as 0xbf. Cycles
  // and instructions are always counted. Throws MeterError.
  explicit Meter(std::string_view events = "", const MeterOptions& options = {});
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  int cpu() const;
  std::string core() const;  // "firestorm"

  // Throws MeterError if the event is not one of this meter's.
  Handle handle(std::string_view event) const;

  // Counts one call of `work`.
  template <typename Work>
  Tally count(Work&& work);

 private:
  friend class Region;
  struct State;

  std::uint64_t begin_region();  // returns the PMCR0 that starts the counters
  Tally end_region();
  void abandon_region() noexcept;

  std::unique_ptr<State> state_;
};

// Counts from its construction until stop(), or until it goes out of scope.
class Region {
 public:
  // Throws MeterError if the meter has a region open, or belongs to another thread.
  [[gnu::always_inline]] explicit Region(Meter& meter) : meter_(&meter) {
    detail::write_pmcr0(meter.begin_region());
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (meter_ == nullptr) return;
    detail::write_pmcr0(detail::kPmcr0Stopped);
    meter_->abandon_region();
  }

  // The count so far, from an isb and an MRS. It is right only if stop() then reports no error.
  [[gnu::always_inline]] std::uint64_t read(Meter::Handle event) const {
    if (meter_ == nullptr) throw_stopped();
    detail::synchronize();
    const std::uint64_t value = detail::read_counter(event.counter_);
    return value < event.start_ ? 0 : value - event.start_;
  }

  // Throws MeterError only if it is called twice.
  [[gnu::always_inline]] Tally stop() {
    if (meter_ == nullptr) throw_stopped();
    detail::write_pmcr0(detail::kPmcr0Stopped);
    return std::exchange(meter_, nullptr)->end_region();
  }

 private:
  [[noreturn]] static void throw_stopped();

  Meter* meter_;  // null once stopped
};

template <typename Work>
Tally Meter::count(Work&& work) {
  Region region(*this);
  std::forward<Work>(work)();
  return region.stop();
}

}  // namespace m1pmu

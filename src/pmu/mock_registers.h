#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "chip/chip.h"
#include "chip/counters.h"
#include "pmu/fields.h"
#include "pmu/registers.h"

namespace m1pmu {

enum class Privilege { User, Kernel };

// A model of one core's PMU, as the public sources describe it. It starts as a lease leaves it:
// open to EL0, counting EL0 only, stopped and at zero.
class MockRegisters : public Registers {
 public:
  // The programmable counters on which an id counts. On the others it reads zero.
  using Affinity = std::function<CounterMask(EventId)>;

  MockRegisters(const Chip& chip, Affinity affinity);

  // Accesses from EL0. Unless PMCR0's bit 30 is set, both throw Access, where silicon would raise
  // SIGILL.
  std::uint64_t read(PmuRegister which) override;
  void write(PmuRegister which, std::uint64_t value) override;

  std::uint64_t kernel_read(PmuRegister which) const;
  void kernel_write(PmuRegister which, std::uint64_t value);

  // These report what the core did, and add it to the counters that are running at that privilege.
  // count_instructions() and count_cycles() feed only the fixed counters. To count those events on
  // a programmable counter, call count() with their ids too.
  void count(EventId id, std::uint64_t times, Privilege privilege = Privilege::User);
  void count_instructions(std::uint64_t times, Privilege privilege = Privilege::User);
  // Nothing counts once an overflow has frozen the PMU, so for each stretch of time report the
  // other events first and the cycles last. Cycles past the freeze are not counted.
  void count_cycles(std::uint64_t times, Privilege privilege = Privilege::User);

  // The id in a programmable counter's selector.
  EventId selected(Counter counter) const;
  // Whether any counter is enabled.
  bool running() const;
  // Whether PMCR0's bit 20 is set, and some counter whose PMI is enabled has overflowed.
  bool frozen() const;
  // Nothing if the cycle counter's overflow would not freeze the PMU.
  std::optional<std::uint64_t> cycles_until_freeze() const;

 private:
  void require_user_access() const;
  bool overflowed(Counter counter) const;
  bool counts(Counter counter, Privilege privilege) const;
  void add(Counter counter, std::uint64_t times);

  Chip chip_;
  Affinity affinity_;
  std::array<std::uint64_t, kPmuRegisterCount> values_{};
};

}  // namespace m1pmu

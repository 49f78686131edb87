#pragma once

#include <cstdint>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/mapping.h"
#include "host/affinity.h"
#include "pmu/hardware_registers.h"

namespace m1pmu {

// Gives the calling thread sole access to one CPU's PMU, and pins it to that CPU meanwhile. If the
// lease is lost, the registers read zero and ignore writes, so check loss() before trusting what
// was read.
class Lease {
 public:
  // Throws Access, with the remedy. It waits up to `patience` for another holder to finish.
  explicit Lease(int cpu, Seconds patience = {});
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  int cpu() const { return cpu_; }
  Registers& registers() { return registers_; }

  // How often the thread has been switched out. Reading it costs one load.
  std::uint64_t switches() const;
  // Whether perf has a driver for this PMU, which the lease is keeping off it.
  bool reserved_against_perf() const;

  // These remove and reinstall the RefusedAccessGuard. Without it, SIGILL is handled as the program
  // chose, and no register may be touched.
  void drop_guard() { guard_.reset(); }
  void raise_guard() { guard_.emplace(); }

  // If the calling thread has lost access, the reason. It costs a system call.
  std::optional<Error> loss() const;
  void throw_if_lost() const;

 private:
  int cpu_;
  Descriptor device_;
  ScopedAffinity pinned_;
  Mapping status_;
  std::optional<RefusedAccessGuard> guard_{std::in_place};
  HardwareRegisters registers_;
};

}  // namespace m1pmu

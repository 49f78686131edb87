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

// One CPU's PMU, open to the calling thread alone, which is pinned there meanwhile. If the lease
// is lost, registers read zero and ignore writes: ask loss() before trusting what was read.
class Lease {
 public:
  // Throws Access, with the remedy. It waits up to `patience` for another holder to finish.
  explicit Lease(int cpu, Seconds patience = {});
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  int cpu() const { return cpu_; }
  Registers& registers() { return registers_; }

  // Goes up whenever the thread is switched out. It costs one load.
  std::uint64_t switches() const;
  // Whether perf has a driver here, which is being kept off.
  bool reserved_against_perf() const;

  // Without the guard, SIGILL is as the program left it, and no register may be touched.
  void drop_guard() { guard_.reset(); }
  void raise_guard() { guard_.emplace(); }

  // Why the calling thread no longer has access, if so. It costs a system call.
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

// /dev/m1pmu and the registers, used directly: these tests share no code with the tool.
#pragma once

#include <array>
#include <cstdint>

#include "kmod/m1pmu_uapi.h"

namespace hostile {

constexpr uint64_t kEl0Access = 1ULL << 30;
constexpr uint64_t kRunAll = 0x3000000ff;
constexpr uint64_t kInterruptMode = 0x700;
constexpr uint64_t kFiqMode = 0x400;
constexpr uint64_t kPmiOfPmc0 = 0x1000;
constexpr uint64_t kPmiOfOthers = 0x3000000fe000;
constexpr uint64_t kCountEl0 = 0x3000000ff00;
constexpr uint64_t kCountKernel = 0x3000000ff0000;
constexpr int kCounters = 10;

struct Registers {
  uint64_t pmcr0 = 0;
  uint64_t pmcr1 = 0;
  uint64_t pmesr0 = 0;
  uint64_t pmesr1 = 0;
  std::array<uint64_t, kCounters> pmc{};
};

// From then on an access that is refused is skipped and noted, rather than fatal.
void survive_sigill();

bool has_access();
// These two require access.
Registers read_registers();
void write_registers(const Registers& registers);
void try_write_pmcr0(uint64_t value);

// One open file, with its status page.
class Device {
 public:
  Device();
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // These three return 0 or an errno.
  int request(const m1pmu_request& request) const;
  int lease(int cpu) const;
  int check() const;

  // Pins the caller and requires the lease.
  void take(int cpu) const;
  void close();
  void sleep_through_a_switch() const;

  int fd() const { return fd_; }
  m1pmu_info info() const;
  // Mapped at first use, since mapping is slow in QEMU.
  const volatile m1pmu_status& status() const;

 private:
  int fd_;
  mutable m1pmu_status* status_ = nullptr;
};

}  // namespace hostile

#include "pmu.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

#include "system.h"

#define PMCR0 "s3_1_c15_c0_0"
// PMCR0 is last, as a writer wants it.
#define EACH_REGISTER(DO)      \
  DO(pmc[0], "s3_2_c15_c0_0")  \
  DO(pmc[1], "s3_2_c15_c1_0")  \
  DO(pmc[2], "s3_2_c15_c2_0")  \
  DO(pmc[3], "s3_2_c15_c3_0")  \
  DO(pmc[4], "s3_2_c15_c4_0")  \
  DO(pmc[5], "s3_2_c15_c5_0")  \
  DO(pmc[6], "s3_2_c15_c6_0")  \
  DO(pmc[7], "s3_2_c15_c7_0")  \
  DO(pmc[8], "s3_2_c15_c9_0")  \
  DO(pmc[9], "s3_2_c15_c10_0") \
  DO(pmesr0, "s3_1_c15_c5_0")  \
  DO(pmesr1, "s3_1_c15_c6_0")  \
  DO(pmcr1, "s3_1_c15_c1_0")   \
  DO(pmcr0, PMCR0)
#define READ(field, name) asm volatile("mrs %0, " name : "=r"(registers.field)::"memory");
#define WRITE(field, name) asm volatile("msr " name ", %0" ::"r"(registers.field) : "memory");

namespace hostile {
namespace {

thread_local volatile sig_atomic_t refused = 0;

void skip_instruction(int /*signal*/, siginfo_t* /*info*/, void* context) {
  refused = 1;
  static_cast<ucontext_t*>(context)->uc_mcontext.pc += sizeof(uint32_t);
}

}  // namespace

void survive_sigill() {
  struct sigaction action {};
  action.sa_sigaction = skip_instruction;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGILL, &action, nullptr);
}

bool has_access() {
  Registers registers;
  refused = 0;
  READ(pmcr0, PMCR0)
  return refused == 0;
}

Registers read_registers() {
  Registers registers;
  refused = 0;
  EACH_REGISTER(READ)
  require(refused == 0, "the holder can read the registers");
  return registers;
}

void write_registers(const Registers& registers) {
  refused = 0;
  try_write_pmcr0(kEl0Access);
  EACH_REGISTER(WRITE)
  require(refused == 0, "the holder can write the registers");
}

void try_write_pmcr0(uint64_t value) {
  const Registers registers{.pmcr0 = value};
  WRITE(pmcr0, PMCR0)
}

// Without O_CLOEXEC, so that nothing but the module ends a lease at exec.
Device::Device() : fd_(open(M1PMU_DEVICE, O_RDONLY)) {
  require_equal(error_of(fd_), 0, "the device opens");
}

const volatile m1pmu_status& Device::status() const {
  if (status_ != nullptr) return *status_;
  void* page = mmap(nullptr, sizeof(m1pmu_status), PROT_READ, MAP_SHARED, fd_, 0);
  require(page != MAP_FAILED, "the status page maps");
  status_ = static_cast<m1pmu_status*>(page);
  return *status_;
}

Device::~Device() {
  if (status_ != nullptr) munmap(status_, sizeof(m1pmu_status));
  close();
}

int Device::request(const m1pmu_request& request) const {
  return error_of(ioctl(fd_, M1PMU_IOC_LEASE, &request));
}

int Device::lease(int cpu) const {
  return request({M1PMU_ABI_VERSION, static_cast<uint32_t>(cpu), 0});
}

int Device::check() const { return error_of(ioctl(fd_, M1PMU_IOC_CHECK)); }

void Device::take(int cpu) const {
  pin(cpu);
  require_equal(lease(cpu), 0, "the lease is granted");
}

void Device::close() {
  if (fd_ >= 0) ::close(fd_);
  fd_ = -1;
}

void Device::sleep_through_a_switch() const {
  const uint64_t before = status().switches;
  require_soon([&] { return status().switches > before; }, "the switch is counted");
}

m1pmu_info Device::info() const {
  m1pmu_info info{};
  require_equal(error_of(ioctl(fd_, M1PMU_IOC_INFO, &info)), 0, "the info ioctl works");
  return info;
}

}  // namespace hostile

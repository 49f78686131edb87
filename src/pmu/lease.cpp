#include "pmu/lease.h"

#include <sys/ioctl.h>

#include <cerrno>
#include <thread>

#include "kmod/m1pmu_uapi.h"
#include "pmu/module.h"

namespace m1pmu {
namespace {

const volatile m1pmu_status& status_in(const Mapping& page) {
  return *static_cast<const volatile m1pmu_status*>(page.address());
}

}  // namespace

Lease::Lease(int cpu, Seconds patience)
    : cpu_(cpu),
      device_(open_module()),
      pinned_({cpu}),
      status_(nullptr, sizeof(m1pmu_status), PROT_READ, MAP_SHARED, device_.get()) {
  if (!status_) {
    throw Error(ErrorKind::Access, "cannot map the module's status page: " + errno_text(errno));
  }
  constexpr Seconds kPause{0.02};
  m1pmu_request request{.abi_version = M1PMU_ABI_VERSION, .cpu = static_cast<std::uint32_t>(cpu)};
  for (Seconds waited{}; ioctl(device_.get(), M1PMU_IOC_LEASE, &request) != 0; waited += kPause) {
    const int error = errno;
    if (error == EINTR) continue;
    if (error != EBUSY || waited >= patience)
      throw lease_refusal(error, cpu, query_module(device_));
    std::this_thread::sleep_for(kPause);
  }
}

// The device is closed first, so that the lease ends before the thread is unpinned.
Lease::~Lease() { device_ = {}; }

std::uint64_t Lease::switches() const { return status_in(status_).switches; }

bool Lease::reserved_against_perf() const {
  return (status_in(status_).flags & M1PMU_STATUS_RESERVED) != 0;
}

std::optional<Error> Lease::loss() const {
  if (ioctl(device_.get(), M1PMU_IOC_CHECK) == 0) return std::nullopt;
  return lease_loss(status_in(status_).state, cpu_);
}

void Lease::throw_if_lost() const {
  if (const std::optional<Error> error = loss()) throw Error(error->failure());
}

}  // namespace m1pmu

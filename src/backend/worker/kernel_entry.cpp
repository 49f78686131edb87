#include "backend/worker/kernel_entry.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <ctime>

#ifdef __aarch64__

extern "C" void m1pmu_call_after_system_call(const void* x0, long x1, long x2, const void* x3,
                                             long number, m1pmu::Address entry);
__asm__(R"(
    .pushsection .text
    .balign 4
m1pmu_call_after_system_call:
    hint #34                // bti c
    mov  x8, x4
    mov  x17, x5
    svc  #0
    br   x17                // the program returns to our caller
    .popsection
)");

namespace m1pmu {

// It sleeps with futex, which the sandbox allows anyway. sched_yield would keep the CPU if nothing
// else wanted it.
void sleep_and_call(Address entry) {
  const std::uint32_t never_changed = 0;
  const timespec time{.tv_nsec = 100'000};
  m1pmu_call_after_system_call(&never_changed, FUTEX_WAIT_PRIVATE, never_changed, &time, SYS_futex,
                               entry);
}

}  // namespace m1pmu

#else

// Snippets do not run on other architectures.
void m1pmu::sleep_and_call(Address /*entry*/) {}

#endif

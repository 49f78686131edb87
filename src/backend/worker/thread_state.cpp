#include "backend/worker/thread_state.h"

#ifdef __aarch64__

#include <sys/auxv.h>
#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace m1pmu {
namespace {

struct ThreadState {
  std::uint64_t thread_pointer = 0;
  std::uint64_t fpcr = 0;
  // These are set only if the core has them.
  std::optional<std::uint64_t> dit;
  std::optional<std::uint64_t> ssbs;
};

// It is neither on the stack nor thread-local, since a snippet may overwrite both sp and the thread
// pointer.
std::optional<ThreadState> saved_thread_state;

// DIT and SSBS are given by their encodings, since an assembler knows the names only when it
// targets a newer architecture.
#define M1PMU_DIT "s3_3_c4_c2_5"
#define M1PMU_SSBS "s3_3_c4_c2_6"

std::uint64_t read_dit() {
  std::uint64_t value = 0;
  __asm__ volatile("mrs %0, " M1PMU_DIT : "=r"(value));
  return value;
}

std::uint64_t read_ssbs() {
  std::uint64_t value = 0;
  __asm__ volatile("mrs %0, " M1PMU_SSBS : "=r"(value));
  return value;
}

}  // namespace

void save_thread_state() {
  ThreadState& state = saved_thread_state.emplace();
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(state.thread_pointer));
  __asm__ volatile("mrs %0, fpcr" : "=r"(state.fpcr));
  const unsigned long features = getauxval(AT_HWCAP);
  if ((features & HWCAP_DIT) != 0) state.dit = read_dit();
  if ((features & HWCAP_SSBS) != 0) state.ssbs = read_ssbs();
}

void restore_thread_state() {
  if (!saved_thread_state) return;
  const ThreadState& state = *saved_thread_state;
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(state.thread_pointer) : "memory");
  __asm__ volatile("msr fpcr, %0" : : "r"(state.fpcr) : "memory");
  // Write these only if they changed. A write to SSBS flushes an M1's pipeline, and might reset a
  // predictor too.
  if (state.dit && read_dit() != *state.dit) {
    __asm__ volatile("msr " M1PMU_DIT ", %0" : : "r"(*state.dit));
  }
  if (state.ssbs && read_ssbs() != *state.ssbs) {
    __asm__ volatile("msr " M1PMU_SSBS ", %0" : : "r"(*state.ssbs));
  }
}

Address program_counter(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.pc;
}

void set_program_counter(void* context, Address pc) {
  static_cast<ucontext_t*>(context)->uc_mcontext.pc = pc;
}

}  // namespace m1pmu

#else

// Snippets do not run on other architectures.
namespace m1pmu {

void save_thread_state() {}
void restore_thread_state() {}
Address program_counter(const void* /*context*/) { return 0; }
void set_program_counter(void* /*context*/, Address /*pc*/) {}

}  // namespace m1pmu

#endif

#include "experiment/stat/reference.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "host/task_watch.h"

namespace m1pmu {
namespace {

constexpr std::size_t kChasedBytes = 64 * kMiB;  // more than a core's share of any cache
constexpr int kPrivateMemory = MAP_PRIVATE | MAP_ANONYMOUS;

// These two are in assembly, so that they do the same work with any compiler and optimisation
// level.
#if defined(__aarch64__)

void multiply_in_a_chain() {
  asm volatile(
      "mov x9, 4000\n mov x10, 3\n .p2align 6\n"
      "1: .rept 16\n mul x10, x10, x10\n .endr\n subs x9, x9, 1\n b.ne 1b" ::
          : "x9", "x10", "cc");
}

void add_side_by_side() {
  asm volatile(
      "mov x9, 16000\n .p2align 6\n"
      "1: .rept 8\n .irp sum, x10, x11, x12, x13, x14, x15\n add \\sum, \\sum, x9\n .endr\n .endr\n"
      "subs x9, x9, 1\n b.ne 1b" ::
          : "x9", "x10", "x11", "x12", "x13", "x14", "x15", "cc");
}

#elif defined(__x86_64__)

void multiply_in_a_chain() {
  asm volatile(
      "mov $4000, %%rcx\n mov $3, %%rax\n .p2align 6\n"
      "1: .rept 16\n imul %%rax, %%rax\n .endr\n dec %%rcx\n jnz 1b" ::
          : "rax", "rcx", "cc");
}

void add_side_by_side() {
  asm volatile(
      "mov $16000, %%rcx\n .p2align 6\n"
      "1: .rept 8\n .irp sum, rax, rdx, rsi, rdi, r8, r9\n add %%rcx, %%\\sum\n .endr\n .endr\n"
      "dec %%rcx\n jnz 1b" ::
          : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "cc");
}

#endif

// It maps so few pages that the kernel reuses the same ones each time.
void map_pages() {
  const Mapping pages(nullptr, 64 * kKiB, PROT_READ | PROT_WRITE, kPrivateMemory | MAP_POPULATE);
}

}  // namespace

ReferenceWorkloads::ReferenceWorkloads()
    : memory_(nullptr, kChasedBytes, PROT_READ | PROT_WRITE, kPrivateMemory) {
  if (!memory_) {
    throw Error(ErrorKind::Io,
                "cannot map 64 MiB for the reference workload: " + errno_text(errno));
  }
  // Huge pages are not always available, so using them would make the time vary.
  madvise(memory_.address(), kChasedBytes, MADV_NOHUGEPAGE);
  std::memset(memory_.address(), 1, kChasedBytes);
}

// Each address depends on the load before it. The multiplier is that of Knuth's MMIX generator.
void ReferenceWorkloads::chase_loads() {
  const auto* bytes = static_cast<const volatile std::uint8_t*>(memory_.address());
  for (int load = 0; load < 400; ++load) {
    position_ = position_ * 6364136223846793005 + bytes[(position_ >> 32) % kChasedBytes];
  }
}

std::map<std::string, std::uint64_t> ReferenceWorkloads::time(Seconds budget) {
  std::map<std::string, Seconds> totals;
  const auto run = [&](const char* name, const auto& work) {
    const Seconds before = thread_cpu_time();
    work();
    const Seconds taken = thread_cpu_time() - before;
    totals[name] += taken;
  };
  int rounds = 0;
  for (const Seconds end = thread_cpu_time() + budget; rounds == 0 || thread_cpu_time() < end;
       ++rounds) {
#if defined(__aarch64__) || defined(__x86_64__)
    run("chain", multiply_in_a_chain);
    run("adds", add_side_by_side);
#endif
    // The first mapping is not timed, since its cost varies widely with which pages happen to be
    // free.
    map_pages();
    run("pages", map_pages);
    run("loads", [this] { chase_loads(); });
  }
  std::map<std::string, std::uint64_t> means;
  for (const auto& [name, total] : totals) means[name] = whole_nanoseconds(total / rounds);
  return means;
}

}  // namespace m1pmu

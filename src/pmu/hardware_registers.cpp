#include "pmu/hardware_registers.h"

#include <ucontext.h>

#include <array>
#include <csignal>
#include <mutex>
#include <utility>

#include "m1pmu/system_registers.h"
#include "pmu/fields.h"

namespace m1pmu {
namespace {

struct Accessors {
  std::uint64_t (*read)();
  void (*write)(std::uint64_t);
};

template <std::size_t Index>
constexpr Accessors accessors_of() {
  constexpr unsigned kOp1 = encoding_of(static_cast<PmuRegister>(Index)).op1;
  constexpr unsigned kCrm = encoding_of(static_cast<PmuRegister>(Index)).crm;
  return {[] { return detail::read_register<kOp1, kCrm>(); },
          [](std::uint64_t value) { detail::write_register<kOp1, kCrm>(value); }};
}

template <std::size_t... Index>
constexpr auto all_accessors(std::index_sequence<Index...>) {
  return std::array{accessors_of<Index>()...};
}

constexpr auto kAccessors = all_accessors(std::make_index_sequence<kPmuRegisterCount>());

std::mutex guard_mutex;
int guard_count = 0;
struct sigaction earlier_action;

bool skip_refused_access([[maybe_unused]] ucontext_t& context) {
#ifdef __aarch64__
  mcontext_t& machine = context.uc_mcontext;
  const auto access = decode_register_access(*reinterpret_cast<const std::uint32_t*>(machine.pc));
  if (!access) return false;
  if (access->is_read && access->general_register != 31) machine.regs[access->general_register] = 0;
  machine.pc += sizeof(std::uint32_t);
  return true;
#else
  return false;
#endif
}

// It uses nothing thread-local: a snippet may have overwritten TPIDR_EL0.
void on_illegal_instruction(int signal, siginfo_t* info, void* context) {
  const bool from_cpu = info->si_code > 0;
  if (from_cpu && skip_refused_access(*static_cast<ucontext_t*>(context))) return;
  if (earlier_action.sa_handler == SIG_IGN && !from_cpu) return;
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

// Blocks or unblocks SIGILL, and returns whether it was blocked before.
bool mask_illegal_instruction(int how) {
  sigset_t only;
  sigset_t before;
  sigemptyset(&only);
  sigaddset(&only, SIGILL);
  pthread_sigmask(how, &only, &before);
  return sigismember(&before, SIGILL) == 1;
}

bool guard_handles_signal() {
  struct sigaction current {};
  sigaction(SIGILL, nullptr, &current);
  return current.sa_sigaction == on_illegal_instruction;
}

}  // namespace

std::uint64_t HardwareRegisters::read(PmuRegister which) {
  return kAccessors[static_cast<std::size_t>(which)].read();
}

void HardwareRegisters::write(PmuRegister which, std::uint64_t value) {
  kAccessors[static_cast<std::size_t>(which)].write(value);
}

// SIGILL is unblocked, since the kernel kills a thread that raises it while it is blocked.
RefusedAccessGuard::RefusedAccessGuard() : was_blocked_(mask_illegal_instruction(SIG_UNBLOCK)) {
  const std::lock_guard lock(guard_mutex);
  if (guard_count++ > 0 || guard_handles_signal()) return;
  struct sigaction action {};
  action.sa_sigaction = on_illegal_instruction;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGILL, &action, &earlier_action);
}

RefusedAccessGuard::~RefusedAccessGuard() {
  if (was_blocked_) mask_illegal_instruction(SIG_BLOCK);
  const std::lock_guard lock(guard_mutex);
  if (--guard_count == 0 && guard_handles_signal()) sigaction(SIGILL, &earlier_action, nullptr);
}

void spin(std::uint64_t turns) {
#ifdef __aarch64__
  __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(turns) : : "cc");
#else
  while (turns-- > 0) __asm__ volatile("");
#endif
}

}  // namespace m1pmu

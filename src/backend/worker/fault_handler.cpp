#include "backend/worker/fault_handler.h"

#include <sys/syscall.h>

#include "backend/worker/thread_state.h"
#include "isa/emitter.h"

namespace m1pmu {
namespace {

// Not thread-local: a snippet may overwrite the thread pointer.
FaultHandler* installed_fault_handler = nullptr;

}  // namespace
}  // namespace m1pmu

extern "C" {

[[gnu::used, gnu::visibility("hidden")]] m1pmu::FaultHandler::Exit m1pmu_next_handler_exit(
    siginfo_t* info, void* context) {
  return m1pmu::installed_fault_handler->next_exit(info, context);
}

#ifdef __aarch64__

void m1pmu_handle_fault(int signal, siginfo_t* info, void* context);
void m1pmu_rehearse_handler();

// After a real fault the system call is rt_sigreturn, which finds its frame at sp. In a rehearsal
// it is close(-1), which fails and returns, so execution falls through to the handler's entry.
static_assert(m1pmu::layout::kFaultHandler == 0x13'0000'0000);
__asm__(R"(
    .pushsection .text
    .balign 4
    .globl m1pmu_handle_fault   // the global offset table cannot hold a local label
    .hidden m1pmu_handle_fault
m1pmu_rehearse_handler:
    hint #34                // bti c
    stp  x29, x30, [sp, #-32]!
    stp  x19, x20, [sp, #16]
1:  mov  x0, x19
    mov  x1, x20
    bl   m1pmu_next_handler_exit
    cbz  x0, 2f
    mov  x17, x0
    mov  x8, x1
    mov  x0, #-1
    blr  x17                // opens the window
    svc  #0
m1pmu_handle_fault:
    hint #34
    mov  x19, x1
    mov  x20, x2
    mov  x17, #0x1300000000
    blr  x17                // closes it
    b    1b
2:  ldp  x19, x20, [sp, #16]
    ldp  x29, x30, [sp], #32
    ret
    .popsection
)");

#else

// Snippets do not run on other architectures, so these only have to compile.
static void m1pmu_handle_fault(int /*signal*/, siginfo_t* info, void* context) {
  m1pmu_next_handler_exit(info, context);
}
static void m1pmu_rehearse_handler() {}

#endif
}

namespace m1pmu {

FaultHandler::FaultHandler(const WindowCode& window, Mailbox& mailbox) : mailbox_(mailbox) {
  Emitter emit(code_);
  emit.append(window.close);
  leave_closed_ = layout::kFaultHandler + emit.offset();
  emit.ret();
  open_window_ = layout::kFaultHandler + emit.offset();
  emit.append(window.open);
  emit.ret();

  installed_fault_handler = this;
  struct sigaction action {};
  action.sa_sigaction = m1pmu_handle_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  // If the lease has been lost, closing the window raises SIGILL. That must not be blocked, so that
  // RefusedAccessGuard can skip the instruction.
  sigdelset(&action.sa_mask, SIGILL);
  sigaction(SIGSEGV, &action, &earlier_);
}

void FaultHandler::start_run(const Program& program, const HaveFrozen& have_frozen) {
  program_ = &program;
  have_frozen_ = &have_frozen;
  passes_ = 0;
  window_results_ = 0;
}

// Each closing of the window overwrites window_result, so the values from the handler's closings
// are merged back in.
void FaultHandler::end_run() {
  mailbox_.window_result |= window_results_;
  program_ = nullptr;
}

void FaultHandler::rehearse(std::uint64_t passes) {
  passes_ = 0;
  rehearsals_left_ = passes;
  m1pmu_rehearse_handler();
  rehearsals_left_.reset();
}

FaultHandler::Exit FaultHandler::next_exit(siginfo_t* info, void* context) {
  if (rehearsals_left_) return (*rehearsals_left_)-- > 0 ? Exit{open_window_, SYS_close} : Exit{};

  const bool from_cpu = info->si_code > 0;
  const std::optional<Address> label = from_cpu && program_ != nullptr
                                           ? program_->after_fault_at(program_counter(context))
                                           : std::nullopt;
  if (!label) {
    earlier_.sa_sigaction(SIGSEGV, info, context);
    return {leave_closed_, SYS_rt_sigreturn};
  }
  set_program_counter(context, *label);
  window_results_ |= mailbox_.window_result;
  // If the counters have frozen, leave the window closed. What a write to PMCR0 does to frozen
  // counters is not known.
  if (*have_frozen_ && (*have_frozen_)()) return {leave_closed_, SYS_rt_sigreturn};
  ++passes_;
  return {open_window_, SYS_rt_sigreturn};
}

}  // namespace m1pmu

#pragma once

#include <csignal>
#include <cstdint>
#include <functional>

#include "snippet/harness/workload.h"

namespace m1pmu {

// Lets a snippet go on after the faults that `//@ on-fault` expects. Any other SIGSEGV goes to the
// handler that was there before. A process has at most one of these, and keeps it until it exits.
//
// The handler closes the window first, and opens it again last, just before the system call that
// resumes the snippet. So the counters see the same few instructions at each fault, which are
// called a pass. A rehearsal runs those same instructions without a fault, to learn what to
// subtract.
class FaultHandler {
 public:
  // Whether the counters have stopped at an overflow. It is called in a signal handler, where the
  // thread pointer may be the snippet's.
  using HaveFrozen = std::function<bool()>;

  FaultHandler(const WindowCode& window, Mailbox& mailbox);
  FaultHandler(const FaultHandler&) = delete;
  FaultHandler& operator=(const FaultHandler&) = delete;

  // The code that closes and opens the window. It must be mapped at layout::kFaultHandler, since
  // the sandbox allows perf's ioctls only from a workload's addresses.
  const Words& code() const { return code_; }

  // Both arguments must outlive the run.
  void start_run(const Program& program, const HaveFrozen& have_frozen);
  void end_run();
  void rehearse(std::uint64_t passes);
  // The passes that were counted in the last run.
  std::uint64_t passes() const { return passes_; }

  // How the handler leaves: it calls `code`, and then makes `system_call`.
  struct Exit {
    Address code;
    std::uint64_t system_call;
  };
  // Decides how the handler leaves. It is called with the window closed. An empty result ends a
  // rehearsal.
  Exit next_exit(siginfo_t* info, void* context);

 private:
  Words code_;
  Address open_window_ = 0;
  Address leave_closed_ = 0;
  Mailbox& mailbox_;
  struct sigaction earlier_ {};

  const Program* program_ = nullptr;
  const HaveFrozen* have_frozen_ = nullptr;
  std::uint64_t passes_ = 0;
  std::uint64_t window_results_ = 0;
  std::optional<std::uint64_t> rehearsals_left_;
};

}  // namespace m1pmu

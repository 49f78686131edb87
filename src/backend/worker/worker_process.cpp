#include "backend/worker/worker_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "backend/window.h"
#include "backend/worker/sandbox.h"
#include "backend/worker/thread_state.h"

namespace m1pmu {
namespace {

constexpr int kWorkerChannel = 3;

void reply_to_parent(const WorkerReply& reply) {
  if (!send_packet(kWorkerChannel, &reply, sizeof reply)) _exit(0);
}

[[noreturn]] void fail_as_worker(ErrorKind kind, std::string_view message) {
  WorkerReply reply{.kind = WorkerReply::Kind::Failed, .error = kind};
  message.copy(reply.message.data(), reply.message.size() - 1);
  reply_to_parent(reply);
  _exit(0);
}

void report_signal(int signal, siginfo_t* info, void* context) {
  restore_thread_state();
  reply_to_parent({.kind = WorkerReply::Kind::Signalled,
                   .signal = signal,
                   .pc = program_counter(context),
                   .address = reinterpret_cast<Address>(info->si_addr)});
  _exit(0);
}

void catch_worker_signals() {
  // The handlers need a stack of their own, since a snippet may overwrite sp.
  alignas(16) static std::array<std::byte, 256 * kKiB> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action {};
  action.sa_sigaction = report_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGSYS, kWorkerStopSignal}) {
    sigaction(signal, &action, nullptr);
  }
  // These are sent to the whole process group, and the parent handles them.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

// A crash leaves no core file, and the OOM killer picks the worker before the user's programs.
void become_expendable() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  prctl(PR_SET_NAME, "m1pmu-worker");
}

[[noreturn]] void serve_runs(const Worker::Runner& runner, LoadedWorkload& loaded) {
  for (;;) {
    RunRequest request;
    Descriptor leader;
    if (!receive_packet(kWorkerChannel, &request, sizeof request, &leader)) _exit(0);
    if (leader && dup3(leader.get(), kPerfLeaderDescriptor, 0) < 0) {
      fail_as_worker(ErrorKind::Access,
                     "the worker cannot take a perf event: raise `ulimit -n` to 256 or more");
    }
    reply_to_parent({.outcome = runner(request, loaded)});
  }
}

// Runs `step`, and reports any exception to the parent and exits. The caller's objects are never
// destroyed, since their destructors would make system calls that are forbidden by then.
template <typename Step>
auto or_fail_as_worker(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    fail_as_worker(error.kind(), error.failure().message);
  } catch (const std::bad_alloc&) {
    fail_as_worker(ErrorKind::Limit, "the worker ran out of memory. Ask for less");
  } catch (const std::exception& error) {
    fail_as_worker(ErrorKind::Fault, error.what());
  }
}

}  // namespace

void serve_as_worker(int channel, pid_t parent, const Workload& workload, std::uint64_t seed,
                     int cpu, const Worker::Setup& setup) {
  dup2(channel, kWorkerChannel);
  close_descriptors_except(kWorkerChannel);
  catch_worker_signals();
  become_expendable();

  std::optional<ScopedAffinity> pinned;
  std::optional<LoadedWorkload> loaded;
  Worker::Runner runner;
  or_fail_as_worker([&] {
    pinned.emplace(std::vector{cpu});
    runner = setup();
    drop_privileges();
    // This comes after drop_privileges(), because a change of uid clears it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(0);
    loaded.emplace(workload, seed);
    restrict_system_calls();
    reply_to_parent({});
    serve_runs(runner, *loaded);
  });
  _exit(0);
}

}  // namespace m1pmu

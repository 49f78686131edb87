#include "backend/worker/worker.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "backend/worker/worker_process.h"
#include "base/excess.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "host/memory.h"

namespace m1pmu {
namespace {

// Every page gets written, so asking for more than is free would send the machine into swap.
void require_free_memory(const Workload& workload) {
  const std::optional<std::uint64_t> available = available_memory();
  if (!available || workload.memory.bytes <= *available) return;
  throw Error(ErrorKind::Limit,
              fmt::format("the snippet needs {} of memory, and {} is free. Ask for less",
                          format_bytes_past(workload.memory.bytes, *available),
                          format_bytes(static_cast<double>(*available))),
              workload.file);
}

std::string describe_worker_end(int status) {
  if (!WIFSIGNALED(status)) return "the worker that ran the snippet exited unasked";
  if (WTERMSIG(status) == SIGKILL) {
    return "the worker that ran the snippet was killed. If memory ran out, ask for less";
  }
  return fmt::format("the worker that ran the snippet died: {}", strsignal(WTERMSIG(status)));
}

}  // namespace

int Worker::Child::end() {
  if (id_ < 0) return 0;
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = -1;
  return status;
}

Worker::Worker(const Workload& workload, std::uint64_t seed, int cpu, const Setup& setup)
    : workload_(workload) {
  require_free_memory(workload);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(ErrorKind::Io, "cannot make a socket for the worker: " + errno_text(errno));
  }
  channel_ = Descriptor(ends[0]);
  Descriptor far_end(ends[1]);

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw Error(ErrorKind::Io, "cannot start the worker: " + errno_text(errno));
  if (child == 0) serve_as_worker(far_end.get(), parent, workload, seed, cpu, setup);
  child_.adopt(child);
  far_end = {};

  std::vector<int> others = allowed_cpus();
  std::erase(others, cpu);
  if (!others.empty()) elsewhere_.emplace(others);
  if (!await_reply(limits::kSnippetTime)) time_out(Variant::Empty, limits::kSnippetTime);
  take_reply(Variant::Empty);
}

RunOutcome Worker::run(const RunRequest& request, Seconds timeout, int perf_leader) {
  // If the worker is gone, take_reply() says why.
  send_packet(channel_.get(), &request, sizeof request, perf_leader);
  if (!await_reply(timeout)) time_out(request.variant, timeout);
  return take_reply(request.variant);
}

bool Worker::await_reply(Seconds timeout) {
  constexpr Seconds kSlice{0.25};
  pollfd channel{channel_.get(), POLLIN, 0};
  for (Seconds left = timeout;;) {
    if (interrupt_requested()) child_.end();
    throw_if_interrupted();
    const Seconds slice = std::clamp(left, Seconds{}, kSlice);
    const int ready = poll(&channel, 1, static_cast<int>(std::ceil(slice.count() * 1000)));
    if (ready > 0) return true;
    // Count the slices and not the clock's time, so that Ctrl-Z or a suspend is not taken for a
    // hang.
    if (ready == 0) left -= slice;
    if (left <= Seconds{}) return false;
  }
}

RunOutcome Worker::take_reply(Variant variant) {
  WorkerReply reply;
  if (!receive_packet(channel_.get(), &reply, sizeof reply)) {
    throw Error(ErrorKind::Fault, describe_worker_end(child_.end()), workload_.file);
  }
  if (reply.kind == WorkerReply::Kind::Done) return reply.outcome;
  child_.end();
  if (reply.kind == WorkerReply::Kind::Signalled) throw signal_error(variant, reply);
  reply.message.back() = 0;
  // Lost access is not caused by the snippet, so that error names no file.
  throw Error(reply.error, reply.message.data(),
              reply.error == ErrorKind::Access ? "" : workload_.file);
}

void Worker::time_out(Variant variant, Seconds timeout) {
  constexpr Seconds kTimeToAnswer{1};
  kill(child_.id(), kWorkerStopSignal);
  std::optional<int> line;
  WorkerReply reply;
  if (await_reply(kTimeToAnswer) && receive_packet(channel_.get(), &reply, sizeof reply)) {
    line = workload_.program(variant).line_at(reply.pc);
  }
  child_.end();
  throw timeout_error(workload_, timeout, line);
}

Error Worker::signal_error(Variant variant, const WorkerReply& reply) const {
  const auto fault = [&](FaultKind kind, std::optional<Address> address = {}) {
    return fault_error(workload_, variant, kind, reply.pc, address);
  };
  switch (reply.signal) {
    case SIGSEGV:
    case SIGBUS:
      if (reply.address == reply.pc) return fault(FaultKind::BadJump, reply.address);
      return fault(reply.signal == SIGBUS ? FaultKind::Misaligned : FaultKind::BadAddress,
                   reply.address);
    case SIGILL:
      return fault(FaultKind::IllegalInstruction);
    case SIGSYS:
      // The pc is already past the call.
      return fault_error(workload_, variant, FaultKind::Trap, reply.pc - sizeof(std::uint32_t));
    case kWorkerStopSignal:
      return {ErrorKind::Fault, "another process signalled the worker to stop", workload_.file};
    default:
      return fault(FaultKind::Trap);
  }
}

}  // namespace m1pmu

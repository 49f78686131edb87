#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>

#include "backend/backend.h"
#include "backend/worker/loaded_workload.h"
#include "backend/worker/worker_channel.h"
#include "base/file.h"
#include "host/affinity.h"

namespace m1pmu {

// A process, pinned to one CPU, that runs a workload's programs with no privileges and almost no
// descriptors or system calls. A snippet that crashes ends only the worker.
class Worker {
 public:
  // Both are called in the worker, and may throw. Setup runs while it still has its privileges.
  using Runner = std::function<RunOutcome(const RunRequest&, LoadedWorkload&)>;
  using Setup = std::function<Runner()>;

  // Returns once the workload is loaded. Throws what `setup` threw, Limit or Refused.
  Worker(const Workload& workload, std::uint64_t seed, int cpu, const Setup& setup);

  pid_t process() const { return child_.id(); }

  // Throws as Session::run() does. `perf_leader` becomes the worker's kPerfLeaderDescriptor.
  RunOutcome run(const RunRequest& request, Seconds timeout, int perf_leader = -1);

 private:
  // Kills and reaps its process.
  class Child {
   public:
    Child() = default;
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { end(); }

    void adopt(pid_t id) { id_ = id; }
    pid_t id() const { return id_; }
    int end();  // returns its wait status

   private:
    pid_t id_ = -1;
  };

  bool await_reply(Seconds timeout);
  RunOutcome take_reply(Variant variant);
  [[noreturn]] void time_out(Variant variant, Seconds timeout);
  Error signal_error(Variant variant, const WorkerReply& reply) const;

  const Workload& workload_;
  Descriptor channel_;
  // Keeps the parent off the worker's CPU and its L1 caches.
  std::optional<ScopedAffinity> elsewhere_;
  Child child_;
};

}  // namespace m1pmu

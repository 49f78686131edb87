// Processes, CPUs, perf events and the emulator, as the hostile cases use them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <experimental/source_location>
#include <functional>
#include <string>

namespace hostile {

using Action = std::function<void()>;
// The standard one needs Clang 15.
using Where = std::experimental::source_location;

constexpr int kCpus = 3;
// Never offline, and where threads that act from afar run.
constexpr int kHelperCpu = 0;
constexpr uid_t kOwner = 1000;
constexpr uid_t kStranger = 1001;

// These end the process if they do not hold. Every case runs in a process of its own.
void require(bool holds, const std::string& what, Where where = Where::current());
void require_equal(uint64_t seen, uint64_t expected, const std::string& what,
                   Where where = Where::current());
void require_soon(const std::function<bool()>& holds, const std::string& what,
                  Where where = Where::current());

// 0, or the errno of a call that returned -1.
int error_of(long result);

// A child that hangs is killed by SIGALRM, unless it keeps restarting its deadline.
pid_t spawn(const Action& action);
void restart_deadline();
int wait_for(pid_t child);
void in_child(const Action& action);

// Fails only if the CPU is offline or the thread is gone.
bool try_pin(int cpu, pid_t thread = 0);
void pin(int cpu);
void become(uid_t user);
void set_online(int cpu, bool online);

void tell_emulator(const std::string& parameter, uint64_t value);
std::string ask_emulator(const std::string& parameter);

// Whether the kernel has a PMU driver, as it has on M1 and M2.
bool perf_has_driver();

// Counts cycles on a CPU, or with kThisThread wherever the caller runs.
class PerfEvent {
 public:
  enum class Kind { Flexible, Pinned, PinnedAndDisabled };
  static constexpr int kThisThread = -1;

  PerfEvent(int cpu, Kind kind);
  ~PerfEvent();
  PerfEvent(const PerfEvent&) = delete;
  PerfEvent& operator=(const PerfEvent&) = delete;

  void enable() const;
  bool is_running() const;

 private:
  int fd_;
};

}  // namespace hostile

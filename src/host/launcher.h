#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/limits.h"
#include "host/task_watch.h"

namespace m1pmu {

struct Executable {
  std::string path;
  std::vector<std::string> arguments;  // with its own name first
};

struct LaunchOptions {
  std::vector<int> cpus;     // empty for any that m1pmu itself may use
  bool show_output = false;  // on our stderr; otherwise it is discarded
  std::optional<Seconds> timeout;
  bool watch_tasks = false;  // for ProgramRun::tasks
};

struct ProgramRun {
  enum class End { Exited, Signalled, NotStarted, TimedOut };
  End end = End::Exited;
  int status = 0;  // the exit status, the signal, or exec's errno
  Seconds wall_time{};
  Seconds user_time{};  // this and the next two cover the children that it waited for
  Seconds system_time{};
  std::uint64_t peak_rss_bytes = 0;
  std::uint64_t wakeups = 0;    // how often its tasks went to sleep
  bool left_processes = false;  // which were still running, and have been killed
  TaskTimes tasks;
};

// The range of the launcher's own arguments that holds one program's path and arguments.
struct ArgumentRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Starts and times programs through a small helper process, launcher_main.cpp. Linux includes the
// memory of the process that calls exec in the new program's peak, so a program that m1pmu started
// itself would report m1pmu's peak.
//
// Processes that a program leaves running are killed when it exits, so that they cannot slow the
// next run.
class Launcher {
 public:
  Launcher(const std::vector<Executable>& programs, LaunchOptions options);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher() { stop(); }

  // The process whose child the next program will be.
  pid_t parent();
  // Throws Interrupted.
  ProgramRun run(std::size_t program);

 private:
  void start();
  void stop();
  bool await_reply();

  std::vector<std::string> arguments_ = {"m1pmu-launcher"};
  std::vector<ArgumentRange> programs_;
  LaunchOptions options_;
  std::size_t cpu_count_ = 0;
  TaskWatch watch_;
  Descriptor channel_;
  pid_t parent_ = 0;  // the launcher
};

}  // namespace m1pmu

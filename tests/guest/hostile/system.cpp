#include "system.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace hostile {
namespace {

// Generous, since the host may be busy. Only a failure waits this long.
constexpr int kPatienceSeconds = 30;
constexpr int kPollMicroseconds = 200;
constexpr int kFailed = 200;  // an exit status that is no errno
const std::string kEmulatorParameters = "/sys/module/apple_pmu/parameters/";

void write_file(const std::string& path, const std::string& text) {
  const int fd = open(path.c_str(), O_WRONLY);
  require(fd >= 0 && write(fd, text.data(), text.size()) > 0, "can write " + path);
  close(fd);
}

int open_cycles(int cpu, PerfEvent::Kind kind) {
  perf_event_attr attr{};
  attr.size = sizeof(attr);
  attr.type = PERF_TYPE_HARDWARE;
  attr.config = PERF_COUNT_HW_CPU_CYCLES;
  attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
  attr.pinned = kind != PerfEvent::Kind::Flexible;
  attr.disabled = kind == PerfEvent::Kind::PinnedAndDisabled;
  attr.exclude_guest = 1;
  const pid_t task = cpu == PerfEvent::kThisThread ? 0 : -1;
  return static_cast<int>(syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0));
}

}  // namespace

void require(bool holds, const std::string& what, Where where) {
  if (holds) return;
  dprintf(STDOUT_FILENO, "    %s:%u: not so: %s\n", basename(where.file_name()), where.line(),
          what.c_str());
  _exit(kFailed);
}

void require_equal(uint64_t seen, uint64_t expected, const std::string& what, Where where) {
  if (seen == expected) return;
  dprintf(STDOUT_FILENO, "    saw %#" PRIx64 ", expected %#" PRIx64 "\n", seen, expected);
  require(false, what, where);
}

void require_soon(const std::function<bool()>& holds, const std::string& what, Where where) {
  const time_t deadline = time(nullptr) + kPatienceSeconds;
  while (!holds()) {
    require(time(nullptr) < deadline, what, where);
    usleep(kPollMicroseconds);
  }
}

int error_of(long result) { return result == -1 ? errno : 0; }

void restart_deadline() { alarm(2 * kPatienceSeconds); }

pid_t spawn(const Action& action) {
  const pid_t child = fork();
  require(child >= 0, "fork works");
  if (child > 0) return child;
  restart_deadline();
  action();
  _exit(0);
}

int wait_for(pid_t child) {
  int status = 0;
  require(waitpid(child, &status, 0) == child, "waitpid works");
  return status;
}

void in_child(const Action& action) {
  require_equal(wait_for(spawn(action)), 0, "the child succeeds");
}

bool try_pin(int cpu, pid_t thread) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  return sched_setaffinity(thread, sizeof(set), &set) == 0;
}

void pin(int cpu) { require(try_pin(cpu), "can move to CPU " + std::to_string(cpu)); }

void become(uid_t user) { require(setuid(user) == 0, "setuid works"); }

void set_online(int cpu, bool online) {
  write_file("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/online", online ? "1" : "0");
}

void tell_emulator(const std::string& parameter, uint64_t value) {
  write_file(kEmulatorParameters + parameter, std::to_string(value));
}

std::string ask_emulator(const std::string& parameter) {
  char text[256];
  const int fd = open((kEmulatorParameters + parameter).c_str(), O_RDONLY);
  const ssize_t size = read(fd, text, sizeof(text));
  close(fd);
  require(size > 0, "can read the emulator's " + parameter);
  return {text, static_cast<size_t>(size - 1)};
}

bool perf_has_driver() {
  const int fd = open_cycles(kHelperCpu, PerfEvent::Kind::PinnedAndDisabled);
  require(fd >= 0 || errno == ENOENT, "perf answers");
  return fd >= 0 && close(fd) == 0;
}

PerfEvent::PerfEvent(int cpu, Kind kind) : fd_(open_cycles(cpu, kind)) {
  require_equal(error_of(fd_), 0, "perf_event_open works");
}

PerfEvent::~PerfEvent() { close(fd_); }

void PerfEvent::enable() const {
  require_equal(error_of(ioctl(fd_, PERF_EVENT_IOC_ENABLE, 0)), 0, "the event can be enabled");
}

bool PerfEvent::is_running() const {
  struct Reading {
    uint64_t count;
    uint64_t time_running;
  };
  Reading first{};
  Reading second{};
  // A pinned event that lost its counter reads as the end of a file.
  return read(fd_, &first, sizeof(first)) > 0 && read(fd_, &second, sizeof(second)) > 0 &&
         second.time_running > first.time_running;
}

}  // namespace hostile

// The small program from which `stat` starts and times commands; see host/launcher.h. It uses only
// libc. Its stdin is a socket to m1pmu, and its arguments hold the commands.
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "host/launcher.h"

namespace m1pmu {
namespace {

Seconds seconds_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

std::chrono::nanoseconds monotonic_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Whether it could kill any. This is called from a signal handler too.
bool kill_children() {
  std::array<char, 4096> list{};
  const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  const bool listed = read(file, list.data(), list.size() - 1) > 0;
  close(file);
  bool killed = false;
  for (char* next = list.data(); listed;) {
    const auto child = static_cast<pid_t>(std::strtol(next, &next, 10));
    if (child <= 0) break;
    // waitpid() confirms that it is our child: the list may have been cut short within a number.
    const pid_t ended = waitpid(child, nullptr, WNOHANG);
    killed |= ended == child ||
              (ended == 0 && kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child);
  }
  return killed;
}

// Whether any was still running. As a subreaper, this process adopts each one whose parent ends.
bool kill_descendants() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  while (ended == 0 && kill_children()) continue;
  return ended == 0;
}

[[noreturn]] void clean_up_and_exit(int /*signal*/) {
  kill_descendants();
  _exit(0);
}

// The child shares our memory until it has called exec, so it can leave its errno here.
[[gnu::noinline]] pid_t start_command(char* const* path_and_argv, volatile int* error) {
  // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): the parent only waits meanwhile.
  const pid_t child = vfork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execve(path_and_argv[0], path_and_argv + 1, environ);
    *error = errno;
    _exit(127);
  }
  if (child < 0) *error = errno;
  return child;
}

ProgramRun time_command(char* const* path_and_argv) {
  volatile int error = 0;
  int status = 0;
  rusage usage{};
  const auto start = monotonic_time();
  const pid_t child = start_command(path_and_argv, &error);
  while (child > 0 && wait4(child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  const auto end = monotonic_time();
  if (error != 0) return {.end = ProgramRun::End::NotStarted, .status = error};
  return {.end = WIFSIGNALED(status) ? ProgramRun::End::Signalled : ProgramRun::End::Exited,
          .status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
          .wall_time = end - start,
          .user_time = seconds_of(usage.ru_utime),
          .system_time = seconds_of(usage.ru_stime),
          .peak_rss_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * kKiB,
          .wakeups = static_cast<std::uint64_t>(usage.ru_nvcsw),
          .left_processes = kill_descendants()};
}

}  // namespace
}  // namespace m1pmu

int main(int /*argc*/, char** argv) {
  using namespace m1pmu;
  // A forked process starts without the pages that loading touched, so it is smaller than any
  // dynamically linked command. With CLONE_PARENT it is m1pmu's child, and this process can end.
  if (const long copy = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0); copy != 0) {
    return copy < 0 ? errno : 0;
  }
  signal(SIGCHLD, SIG_DFL);
  for (const int number : {SIGINT, SIGTERM}) signal(number, clean_up_and_exit);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const int channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);

  const pid_t self = getpid();
  send(channel, &self, sizeof self, MSG_NOSIGNAL);
  for (ArgumentRange range; recv(channel, &range, sizeof range, 0) == sizeof range;) {
    argv[range.end] = nullptr;
    const ProgramRun run = time_command(argv + range.begin);
    send(channel, &run, sizeof run, MSG_NOSIGNAL);
  }
}

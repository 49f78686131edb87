#include "host/launcher.h"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <span>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace m1pmu {
namespace {

struct ExecCall {
  const char* path;
  std::vector<char*> argv;
};

void advise_whole_pages(std::uintptr_t begin, std::uintptr_t end, int advice) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  begin = (begin + page - 1) / page * page;
  end = end / page * page;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, advice);
}

// The relocated tables of a large library, such as Unicorn's, outweigh a small program. The helper
// calls only libc, so it can do without them, save for the part that the dynamic linker reads.
int advise_large_library(dl_phdr_info* library, std::size_t /*size*/, void* advice) {
  constexpr std::uint64_t kLarge = 512 * kKiB;
  const std::span segments(library->dlpi_phdr, library->dlpi_phnum);
  const auto dynamic = std::find_if(segments.begin(), segments.end(),
                                    [](const auto& each) { return each.p_type == PT_DYNAMIC; });
  const bool is_the_program = library->dlpi_name[0] == '\0';
  if (is_the_program || dynamic == segments.end()) return 0;
  const std::uintptr_t kept = library->dlpi_addr + dynamic->p_vaddr;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W) || segment.p_filesz < kLarge)
      continue;
    const std::uintptr_t begin = library->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t end = begin + segment.p_filesz;
    advise_whole_pages(begin, std::min(end, kept), *static_cast<int*>(advice));
    advise_whole_pages(std::max(begin, kept + dynamic->p_memsz), end, *static_cast<int*>(advice));
  }
  return 0;
}

pid_t fork_without_large_libraries() {
  int advice = MADV_DONTFORK;
  dl_iterate_phdr(advise_large_library, &advice);
  const pid_t child = _Fork();  // which runs no library's fork handlers
  if (child == 0) return child;
  const int error = errno;
  advice = MADV_DOFORK;
  dl_iterate_phdr(advise_large_library, &advice);
  errno = error;
  return child;
}

Seconds seconds_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

Seconds monotonic_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// The child shares our memory until it has called exec, so it can leave its errno here.
[[gnu::noinline]] pid_t start_sharing_memory(const char* path, char* const* argv,
                                             volatile int* error) {
  // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): the helper only waits meanwhile.
  const pid_t child = vfork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execve(path, argv, environ);
    *error = errno;
    _exit(127);
  }
  if (child < 0) *error = errno;
  return child;
}

ProgramRun time_program(const ExecCall& call) {
  volatile int error = 0;
  int status = 0;
  rusage usage{};
  const Seconds start = monotonic_time();
  const pid_t child = start_sharing_memory(call.path, call.argv.data(), &error);
  while (child > 0 && wait4(child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  const Seconds end = monotonic_time();
  if (error != 0) return {.end = ProgramRun::End::NotStarted, .status = error};
  return {.end = WIFSIGNALED(status) ? ProgramRun::End::Signalled : ProgramRun::End::Exited,
          .status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
          .wall_time = end - start,
          .user_time = seconds_of(usage.ru_utime),
          .system_time = seconds_of(usage.ru_stime),
          .peak_rss_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * kKiB};
}

[[noreturn]] void serve_launches(int channel, std::span<const ExecCall> calls, bool show_output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGCHLD, SIGXFSZ}) signal(number, SIG_DFL);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nowhere, STDIN_FILENO);
  if (!show_output) dup2(nowhere, STDERR_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::size_t program = 0;
  while (recv(channel, &program, sizeof program, 0) == sizeof program) {
    const ProgramRun run = time_program(calls[program]);
    send(channel, &run, sizeof run, MSG_NOSIGNAL);
  }
  _exit(0);
}

void confine_process(pid_t process, const std::vector<int>& cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  if (sched_setaffinity(process, sizeof set, &set) != 0) {
    throw Error(ErrorKind::Usage, "cannot keep the commands to their CPUs: " + errno_text(errno) +
                                      ". Choose others with --core or --cpu");
  }
}

}  // namespace

std::vector<std::string> split_command(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!open_quote && trim(text.substr(i, 1)).empty()) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && i + 1 < text.size() && open_quote != '\'' &&
                         (!open_quote || std::string_view("\"\\$`").find(text[i + 1]) != text.npos);
    if (escapes) {
      words.back() += text[++i];
    } else if (open_quote ? c == open_quote : c == '\'' || c == '"') {
      open_quote = open_quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  if (open_quote) {
    throw Error(ErrorKind::Command, std::string("the command has no closing ") + open_quote);
  }
  if (words.empty()) throw Error(ErrorKind::Command, "the command is empty");
  return words;
}

Launcher::Launcher(std::vector<Executable> programs, LaunchOptions options)
    : programs_(std::move(programs)), options_(std::move(options)) {}

void Launcher::start() {
  std::vector<ExecCall> calls;
  for (Executable& program : programs_) {
    ExecCall& call = calls.emplace_back(ExecCall{program.path.c_str(), {}});
    for (std::string& argument : program.arguments) call.argv.push_back(argument.data());
    call.argv.push_back(nullptr);
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(ErrorKind::Io, "cannot make a socket pair: " + errno_text(errno));
  }
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const pid_t helper = fork_without_large_libraries();
  if (helper < 0) throw Error(ErrorKind::Io, "cannot start a process: " + errno_text(errno));
  if (helper == 0) {
    close(ends[0]);
    serve_launches(ends[1], calls, options_.show_output);
  }
  helper_ = helper;
  // A group of their own lets a timeout reach a command's children, but costs them the terminal.
  if (options_.timeout) setpgid(helper_, helper_);
  if (!options_.cpus.empty()) confine_process(helper_, options_.cpus);
}

void Launcher::stop() {
  if (helper_ == 0) return;
  kill(running_ && options_.timeout ? -helper_ : helper_, SIGKILL);
  while (waitpid(helper_, nullptr, 0) < 0 && errno == EINTR) continue;
  helper_ = 0;
  running_ = false;
}

pid_t Launcher::parent() {
  if (helper_ == 0) start();
  return helper_;
}

bool Launcher::await_reply() {
  const Seconds deadline = monotonic_time() + options_.timeout.value_or(Seconds::max());
  pollfd reply{channel_.get(), POLLIN, 0};
  for (;;) {
    throw_if_interrupted();
    const Seconds left = deadline - monotonic_time();
    if (left.count() <= 0) return false;
    if (poll(&reply, 1, static_cast<int>(std::min(left.count(), 1.0) * 1000) + 1) > 0) return true;
  }
}

ProgramRun Launcher::run(std::size_t program) {
  parent();
  running_ = true;
  send(channel_.get(), &program, sizeof program, MSG_NOSIGNAL);
  ProgramRun run{.end = ProgramRun::End::TimedOut};
  if (await_reply()) {
    running_ = recv(channel_.get(), &run, sizeof run, 0) != sizeof run;
    throw_if_interrupted();
    if (!running_) return run;
    // The helper was killed, and its program with it.
    run = {.end = ProgramRun::End::Signalled, .status = SIGKILL};
  }
  stop();
  return run;
}

}  // namespace m1pmu

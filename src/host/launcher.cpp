#include "host/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "host/affinity.h"

// The executable that is built from launcher_main.cpp. It is embedded and run from memory, which
// keeps m1pmu a single file.
__asm__(".pushsection .rodata\nlauncher_begin: .incbin \"" M1PMU_LAUNCHER
        "\"\nlauncher_end: .popsection");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): they are labels of the assembly above.
extern "C" [[gnu::visibility("hidden")]] const char launcher_begin[], launcher_end[];

namespace m1pmu {
namespace {

[[noreturn]] void exec_launcher(int channel, char* const* argv, bool show_output) {
  dup2(channel, STDIN_FILENO);
  if (!show_output) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // With vm.memfd_noexec=1, only MFD_EXEC makes the file executable. Linux refuses that flag before
  // 6.3, and older headers lack it.
  constexpr unsigned kMfdExec = 0x10;
  int file = memfd_create(argv[0], MFD_CLOEXEC | kMfdExec);
  if (file < 0 && errno == EINVAL) file = memfd_create(argv[0], MFD_CLOEXEC);
  if (file >= 0 && write(file, launcher_begin, launcher_end - launcher_begin) > 0) {
    fexecve(file, argv, environ);
  }
  _exit(errno);
}

}  // namespace

Launcher::Launcher(const std::vector<Executable>& programs, LaunchOptions options)
    : options_(std::move(options)) {
  for (const Executable& program : programs) {
    const std::size_t begin = arguments_.size();
    arguments_.push_back(program.path);
    arguments_.insert(arguments_.end(), program.arguments.begin(), program.arguments.end());
    programs_.push_back({begin, arguments_.size()});
    arguments_.emplace_back();
  }
}

void Launcher::start() {
  std::vector<char*> argv(arguments_.size() + 1);
  std::transform(arguments_.begin(), arguments_.end(), argv.begin(),
                 [](std::string& argument) { return argument.data(); });
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(ErrorKind::Io, "cannot make a socket pair: " + errno_text(errno));
  }
  channel_ = Descriptor(ends[0]);
  const ScopedAffinity inherited(options_.cpus.empty() ? allowed_cpus() : options_.cpus);
  cpu_count_ = allowed_cpus().size();
  const pid_t child = fork();
  if (child == 0) exec_launcher(ends[1], argv.data(), options_.show_output);
  close(ends[1]);
  if (child < 0) throw Error(ErrorKind::Io, "cannot start a process: " + errno_text(errno));
  // The launcher forks and exits. The copy that stays running sends its process id.
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (TEMP_FAILURE_RETRY(recv(ends[0], &parent_, sizeof parent_, 0)) != sizeof parent_) {
    throw_if_interrupted();
    throw Error(ErrorKind::Io, "cannot start the launcher that runs the commands: " +
                                   errno_text(WEXITSTATUS(status)) +
                                   ". `ulimit -f` and the sysctl vm.memfd_noexec=2 can forbid it");
  }
}

void Launcher::stop() {
  if (parent_ == 0) return;
  kill(parent_, SIGTERM);
  TEMP_FAILURE_RETRY(waitpid(parent_, nullptr, 0));
  parent_ = 0;
}

pid_t Launcher::parent() {
  if (parent_ == 0) start();
  return parent_;
}

bool Launcher::await_reply() {
  const auto start = std::chrono::steady_clock::now();
  pollfd reply{channel_.get(), POLLIN, 0};
  for (;;) {
    throw_if_interrupted();
    const Seconds left =
        options_.timeout.value_or(Seconds::max()) - (std::chrono::steady_clock::now() - start);
    if (left.count() <= 0) return false;
    const Seconds pause =
        std::min({left, Seconds(0.5), options_.watch_tasks ? watch_.pause() : left});
    const timespec wait{0, std::chrono::duration_cast<std::chrono::nanoseconds>(pause).count()};
    if (ppoll(&reply, 1, &wait, nullptr) > 0) return true;
    if (options_.watch_tasks) watch_.sample();
  }
}

ProgramRun Launcher::run(std::size_t program) {
  const pid_t root = parent();
  watch_.begin(root, cpu_count_);
  send(channel_.get(), &programs_[program], sizeof(ArgumentRange), MSG_NOSIGNAL);
  ProgramRun run{.end = ProgramRun::End::TimedOut};
  if (await_reply()) {
    const bool replied = recv(channel_.get(), &run, sizeof run, 0) == sizeof run;
    throw_if_interrupted();
    run.tasks = watch_.times();
    if (replied) return run;
    // The launcher was killed, and the program with it.
    run = {.end = ProgramRun::End::Signalled, .status = SIGKILL};
  }
  stop();
  return run;
}

}  // namespace m1pmu

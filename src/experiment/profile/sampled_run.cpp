// The program is a child of m1pmu, and perf attaches to it before it calls exec. As a child of perf
// it would get another PATH and share perf's stderr, and its exit status could not be told from
// perf's.
#include "experiment/profile/sampled_run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "host/affinity.h"
#include "host/process.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

// Blocks the signals that wait_for_program() receives with sigtimedwait().
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held);
    for (const int signal : kStopSignals) {
      // Under nohup a hang-up must not end the program.
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&held, signal);
    }
    sigaddset(&held, SIGCHLD);
    std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, children would leave no exit status
    sigprocmask(SIG_BLOCK, &held, &before);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { sigprocmask(SIG_SETMASK, &before, nullptr); }

  sigset_t held{};
  sigset_t before{};
};

// A forked process, and a socket to it. It is killed unless it has been waited for.
class ChildProcess {
 public:
  // `run` gets the child's end of the socket.
  template <typename Run>
  explicit ChildProcess(const Run& run) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    socket_ = Descriptor(ends[0]);
    const Descriptor childs_end(ends[1]);
    pid_ = socket_ ? fork() : -1;
    if (pid_ < 0) throw Error(ErrorKind::Io, "cannot start a process: " + errno_text(errno));
    if (pid_ != 0) return;
    socket_ = {};
    run(childs_end.get());
    _exit(EXIT_FAILURE);
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() {
    if (status_) return;
    kill(pid_, SIGKILL);
    wait();
  }

  pid_t pid() const { return pid_; }

  // Sends a request and waits for the answer, which is empty if the child has ended or closed its
  // socket.
  std::string ask(std::string_view request) const {
    send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
    std::array<char, 32> answer{};
    const ssize_t got = TEMP_FAILURE_RETRY(read(socket_.get(), answer.data(), answer.size()));
    return {answer.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0))};
  }

  // Waits for the child, and returns its status. With WNOHANG it returns nothing if the child is
  // still running.
  std::optional<int> wait(int options = 0) {
    int status = 0;
    if (!status_ && TEMP_FAILURE_RETRY(waitpid(pid_, &status, options)) != 0) status_ = status;
    return status_;
  }

 private:
  pid_t pid_ = -1;
  Descriptor socket_;
  std::optional<int> status_;
};

std::vector<std::string> record_command(const SamplingPlan& plan, const PerfTool& perf,
                                        const std::filesystem::path& file, pid_t program,
                                        int control) {
  // With --buildid-mmap, perf need not read its file again at the end to find the build ids.
  // --no-buildid-cache keeps it from copying binaries to ~/.debug. Without --no-bpf-event, every
  // run would take a second longer.
  std::vector<std::string> command = {perf.path(),
                                      "record",
                                      "--call-graph=fp",
                                      "--buildid-mmap",
                                      "--no-buildid-cache",
                                      "--no-bpf-event",
                                      "--synth=no",
                                      "--output=" + file.string(),
                                      fmt::format("--pid={}", program),
                                      fmt::format("--control=fd:{0},{0}", control)};
  // Recent kernels refuse an unprivileged user any call chain that could hold kernel addresses,
  // even for an event of user mode.
  if (!plan.kernel) command.emplace_back("--user-callchains");
  for (const std::string& events : plan.events) command.push_back("--event=" + events);
  return command;
}

// Waits for the program to end, and passes signals on to it. Returns whether a signal asked m1pmu
// to stop.
bool wait_for_program(ChildProcess& program, const HeldSignals& signals) {
  bool asked_to_stop = false;
  const timespec no_time{};
  for (bool ended = false;; ended = program.wait(WNOHANG).has_value()) {
    siginfo_t signal{};
    if (sigtimedwait(&signals.held, &signal, ended ? &no_time : nullptr) < 0) {
      if (ended) return asked_to_stop;
    } else if (signal.si_signo != SIGCHLD) {
      asked_to_stop = true;
      // A signal from the terminal (SI_KERNEL) has reached the program already.
      if (!ended && signal.si_code != SI_KERNEL) kill(program.pid(), signal.si_signo);
    }
  }
}

std::string describe_end(int status, bool interrupted) {
  if (interrupted) return "was interrupted";
  if (WIFSIGNALED(status))
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

SampledRun run_sampled(const std::vector<std::string>& command, const SamplingPlan& plan,
                       const PerfTool& perf, const std::filesystem::path& file,
                       ProgramOutput output) {
  const std::optional<std::filesystem::path> path = find_program(command.at(0));
  if (!path) {
    throw Error(ErrorKind::Command,
                quote(command[0]) +
                    " was not found, or is not an executable file. After `--` come the words of "
                    "one command; for a pipe or a variable, give `sh -c '...'`");
  }
  const HeldSignals signals;
  std::optional<ScopedAffinity> on_one_type;
  if (!plan.cpus.empty()) on_one_type.emplace(plan.cpus);
  ChildProcess program([&](int socket) {
    std::vector<char*> arguments = c_strings(command);
    arguments.push_back(nullptr);
    if (output == ProgramOutput::Stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    // A shell script starts a background job with SIGINT ignored, but may still send it one. The
    // program should stop then.
    std::signal(SIGINT, SIG_DFL);
    char go = 0;
    if (read(socket, &go, 1) != 1) return;
    sigprocmask(SIG_SETMASK, &signals.before, nullptr);
    execvp(path->c_str(), arguments.data());
    const std::string error = std::to_string(errno);
    send(socket, error.data(), error.size(), MSG_NOSIGNAL);
  });
  on_one_type.reset();

  const std::filesystem::path log = file.string() + ".log";
  const Descriptor log_file = open_output(log, IfExists::Replace);
  ChildProcess recorder([&](int socket) {
    // In its own process group perf does not get Ctrl-C, so it goes on sampling while the program
    // exits.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log_file.get(), STDOUT_FILENO);
    dup2(log_file.get(), STDERR_FILENO);
    const std::vector<std::string> words =
        record_command(plan, perf, file, program.pid(), dup(socket));
    const std::vector<std::string> settings = PerfTool::environment();
    for (char* setting : c_strings(settings)) putenv(setting);
    std::vector<char*> arguments = c_strings(words);
    arguments.push_back(nullptr);
    sigprocmask(SIG_SETMASK, &signals.before, nullptr);
    execv(arguments[0], arguments.data());
  });
  const auto perf_failed = [&](std::string_view when) {
    recorder.wait();
    return Error(
        ErrorKind::Access,
        fmt::format("`perf record` {} failed {}: {}. `m1pmu doctor` checks this machine",
                    perf.version(), when, perf_complaint(read_system_file(log).value_or(""))));
  };
  if (recorder.ask("ping\n").empty()) throw perf_failed("to start");

  if (const std::string error = program.ask("g"); !error.empty()) {
    throw Error(ErrorKind::Command, fmt::format("{} cannot be run: {}", quote(command[0]),
                                                errno_text(std::stoi(error))));
  }
  const bool asked_to_stop = wait_for_program(program, signals);
  if (asked_to_stop) {
    for (const int signal : kStopSignals) std::signal(signal, SIG_IGN);
  }
  recorder.ask("stop\n");
  if (recorder.wait() != 0) throw perf_failed("while the program ran");
  return {describe_end(program.wait().value_or(0), asked_to_stop), asked_to_stop};
}

}  // namespace m1pmu

#include "host/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <limits>

#include "base/error.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr int kCannotRun = 127;

struct OutputPipe {
  Descriptor read_end;
  Descriptor write_end;

  OutputPipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Error(ErrorKind::Io, "cannot make a pipe: " + errno_text(errno));
    }
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
};

std::vector<char*> merged_environment(const std::vector<std::string>& settings) {
  std::vector<char*> merged = c_strings(settings);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view ours = *entry;
    const std::string_view name = ours.substr(0, ours.find('=') + 1);
    const auto overrides = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::none_of(settings.begin(), settings.end(), overrides)) merged.push_back(*entry);
  }
  return merged;
}

void lower_limit(decltype(RLIMIT_AS) resource, std::optional<std::uint64_t> most) {
  if (!most) return;
  const rlimit limit{*most, *most};
  setrlimit(resource, &limit);  // fails only where the limit is lower already
}

std::optional<std::uint32_t> id_in_environment(const char* variable) {
  const char* text = std::getenv(variable);
  const std::optional<std::uint64_t> id = parse_unsigned(text == nullptr ? "" : text);
  if (!id || *id == 0 || *id >= std::numeric_limits<std::uint32_t>::max()) return std::nullopt;
  return *id;
}

// Reads until both pipes close, or until the process has to be stopped.
ProcessResult::End collect_output(int out, int err, const ProcessOptions& options,
                                  ProcessResult& result) {
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;
  std::array<pollfd, 2> pipes = {{{out, POLLIN, 0}, {err, POLLIN, 0}}};
  std::array<char, 64 * kKiB> block;
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    const Seconds left = deadline - std::chrono::steady_clock::now();
    if (left.count() <= 0 || interrupt_requested()) return ProcessResult::End::TimedOut;
    const int wait_ms = static_cast<int>(std::min(left.count(), 1.0) * 1000) + 1;
    if (poll(pipes.data(), pipes.size(), wait_ms) <= 0) continue;
    for (pollfd& pipe : pipes) {
      if (pipe.revents == 0) continue;
      const ssize_t got = read(pipe.fd, block.data(), block.size());
      if (got > 0 && pipe.fd == out && options.take_output) {
        options.take_output(std::string_view(block.data(), got));
      } else if (got > 0) {
        (pipe.fd == out ? result.out : result.err).append(block.data(), got);
      }
      if (got == 0) pipe.fd = -1;
    }
    if (result.out.size() + result.err.size() > options.output_bytes) {
      return ProcessResult::End::TooMuchOutput;
    }
  }
  return ProcessResult::End::Exited;
}

}  // namespace

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

bool become(Account account) {
  const auto [user, group] = account;
  return setresgid(group, group, group) == 0 && (getuid() != 0 || setgroups(0, nullptr) == 0) &&
         setresuid(user, user, user) == 0;
}

std::optional<Account> sudo_caller() {
  constexpr gid_t kNoGroup = 65534;
  const std::optional<std::uint32_t> user = id_in_environment("SUDO_UID");
  if (getuid() != 0 || !user) return std::nullopt;
  return Account{*user, id_in_environment("SUDO_GID").value_or(kNoGroup)};
}

ProcessResult run_process(const std::vector<std::string>& arguments,
                          const ProcessOptions& options) {
  const std::optional<std::filesystem::path> program = find_program(arguments.at(0));
  if (!program) throw Error(ErrorKind::Command, quote(arguments[0]) + " was not found on PATH");
  std::vector<char*> argv = c_strings(arguments);
  std::vector<char*> envp = merged_environment(options.environment);
  argv.push_back(nullptr);
  envp.push_back(nullptr);
  OutputPipe out;
  OutputPipe err;

  auto start = [&] {
    if (options.account && !become(*options.account)) _exit(kCannotRun);
    if (options.own_group) setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(out.write_end.get(), STDOUT_FILENO);
    dup2(err.write_end.get(), STDERR_FILENO);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_AS, options.memory_bytes);
    lower_limit(RLIMIT_FSIZE, options.file_bytes);
    if (options.folder.empty() || chdir(options.folder.c_str()) == 0) {
      execve(program->c_str(), argv.data(), envp.data());
    }
    _exit(kCannotRun);
  };
  // fork() takes longer the more memory this process has, which would slow a long sweep down. So
  // the child shares this process's memory until it calls execve, as with vfork(). But a child that
  // changes its user needs a real fork(). After a bare clone(), the C library would wait for this
  // process's other threads to change user too, and the child has none of them.
  alignas(16) std::array<std::byte, 64 * kKiB> stack;
  const auto run_start = [](void* function) {
    (*static_cast<decltype(start)*>(function))();
    return kCannotRun;
  };
  const pid_t child = options.account ? fork()
                                      : clone(run_start, stack.data() + stack.size(),
                                              CLONE_VM | CLONE_VFORK | SIGCHLD, &start);
  if (child == 0) start();
  if (child < 0) throw Error(ErrorKind::Io, "cannot start a process: " + errno_text(errno));
  out.write_end = {};
  err.write_end = {};

  ProcessResult result;
  std::exception_ptr refusal;
  try {
    result.end = collect_output(out.read_end.get(), err.read_end.get(), options, result);
  } catch (...) {
    refusal = std::current_exception();
  }
  if (refusal || result.end != ProcessResult::End::Exited) {
    if (options.own_group) kill(-child, SIGKILL);
    kill(child, SIGKILL);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (refusal) std::rethrow_exception(refusal);
  throw_if_interrupted();
  result.status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  if (result.end == ProcessResult::End::Exited && WIFSIGNALED(status)) {
    result.end = ProcessResult::End::Signalled;
  }
  return result;
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* search = std::getenv("PATH");
  if (search == nullptr) search = "/usr/bin:/bin";
  if (name.find('/') != std::string_view::npos) search = ".";
  for (const std::string_view folder : split(search, ':')) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code absent;
    if (std::filesystem::is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(path).lexically_normal();
    }
  }
  return std::nullopt;
}

}  // namespace m1pmu

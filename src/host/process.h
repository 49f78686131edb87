#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"

namespace m1pmu {

struct Account {
  uid_t user;
  gid_t group;
};

// The ordinary user who ran sudo, if this process is root because of that.
std::optional<Account> sudo_caller();

// Permanently changes this process's user and group, and drops its other groups. Sets errno.
bool become(Account account);

struct ProcessOptions {
  std::filesystem::path folder;          // to run in; empty for the current one
  std::vector<std::string> environment;  // NAME=VALUE, on top of ours
  Seconds timeout{60};
  std::uint64_t output_bytes = 256 * kMiB;  // the process is killed when it prints more
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> file_bytes;
  std::optional<Account> account;  // to run as
  // Run it in its own process group, so that stopping it stops its children.
  bool own_group = false;
  // If set, it receives standard output as that arrives, with no limit on its size. If it throws,
  // the process is stopped.
  std::function<void(std::string_view)> take_output;
};

struct ProcessResult {
  enum class End { Exited, Signalled, TimedOut, TooMuchOutput };
  End end = End::Exited;
  int status = 0;  // the exit status, or the signal
  std::string out;
  std::string err;

  bool succeeded() const { return end == End::Exited && status == 0; }
};

// Runs a program, with no shell and no input, and collects what it prints. Throws Command if it
// is not found, and Interrupted.
ProcessResult run_process(const std::vector<std::string>& arguments,
                          const ProcessOptions& options = {});

// Pointers to the strings, for exec. The caller must append the null pointer.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

// Looks along PATH, unless the name holds a slash.
std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace m1pmu

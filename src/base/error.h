#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace m1pmu {

enum class ErrorKind {
  Usage,        // a wrong command line
  Recording,    // a recording, import or event table that cannot be used
  Io,           // a file that cannot be read or written
  Access,       // no access to a PMU, or access lost
  Syntax,       // a wrong snippet directive, or text that cannot be decoded
  Assembly,     // code that does not assemble or link
  Refused,      // code that is not safe to run, or a measurement that cannot be trusted
  Limit,        // past one of base/limits.h
  Fault,        // the code crashed
  Timeout,      // the code did not end
  Command,      // a program that failed or was not found
  Interrupted,  // Ctrl-C
};

// How code crashed.
enum class FaultKind { BadAddress, BadJump, Misaligned, IllegalInstruction, Trap };

// The names are part of the JSON output and of recordings.
std::string_view to_string(ErrorKind kind);
std::optional<ErrorKind> parse_error_kind(std::string_view name);

// What went wrong, as a value. A failure that concerns one snippet is stored as its result, and the
// batch goes on. Any other ends the command, and its kind sets the exit status.
struct Failure {
  ErrorKind kind = ErrorKind::Usage;
  std::string message;  // what was seen, and what to do
  std::string file;     // empty if none
  std::optional<int> line;
  std::optional<FaultKind> fault;  // for a crash

  // "file:line: message"
  std::string describe() const;
  bool operator==(const Failure&) const = default;
};

class Error : public std::runtime_error {
 public:
  explicit Error(Failure failure);
  Error(ErrorKind kind, std::string message, std::string file = {}, std::optional<int> line = {});

  const Failure& failure() const { return failure_; }
  ErrorKind kind() const { return failure_.kind; }

 private:
  Failure failure_;
};

// The text of an errno value.
std::string errno_text(int error);

}  // namespace m1pmu

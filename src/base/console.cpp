#include "base/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

// Errors are ignored, since there is nowhere else to report a failure of stderr.
void print_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::note(std::string_view text) {
  if (!quiet_) say("", text);
}

void Console::warning(std::string_view text) { say("warning: ", text); }
void Console::error(std::string_view text) { say("error: ", text); }

void Console::say(std::string_view prefix, std::string_view text) {
  clear_progress();
  print_to_stderr(fmt::format("m1pmu: {}{}\n", prefix, printable_lines(text)));
}

void Console::progress(std::size_t done, std::size_t total, std::string_view label) {
  if (done == 0) start_ = std::chrono::steady_clock::now();
  if (quiet_ || !terminal_ || done > total || total == 0) return;
  constexpr std::size_t kBarWidth = 24;
  std::string line = fmt::format("[{:<{}}] {}/{}", std::string(done * kBarWidth / total, '#'),
                                 kBarWidth, done, total);
  if (done > 0) {
    const Seconds spent = std::chrono::steady_clock::now() - start_;
    const auto left = static_cast<long>(spent.count() / done * (total - done)) + 1;
    line += fmt::format("  {}:{:02} left", left / 60, left % 60);
  }
  const std::size_t room = terminal_width() - std::min(terminal_width(), line.size() + 3);
  // Drop a label that does not fit once it is escaped, since a wrapped line could not be redrawn.
  const std::string shown = printable(label.substr(0, room));
  print_to_stderr(fmt::format("{}{}  {}", kClearLine, line, shown.size() <= room ? shown : ""));
  bar_shown_ = true;
}

void Console::clear_progress() {
  if (bar_shown_) print_to_stderr(kClearLine);
  bar_shown_ = false;
}

void print_result(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  // It is not a failure if a reader such as `head` has closed the pipe.
  if ((written && std::fflush(stdout) == 0) || errno == EPIPE) return;
  throw Error(ErrorKind::Io, "cannot write the results: " + errno_text(errno));
}

}  // namespace m1pmu

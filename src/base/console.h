#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace m1pmu {

// Notes and progress, on stderr. Text is made printable on its way out.
class Console {
 public:
  explicit Console(bool quiet = false);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_progress(); }

  void note(std::string_view text);     // not with -q
  void warning(std::string_view text);  // always
  void error(std::string_view text);

  // A bar with the time left, on a terminal only. `done` of 0 starts the clock.
  void progress(std::size_t done, std::size_t total, std::string_view label);
  void clear_progress();

 private:
  void say(std::string_view prefix, std::string_view text);

  bool quiet_;
  bool terminal_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point start_;
};

// Results, on stdout. Throws Io if they cannot be written.
void print_result(std::string_view text);

}  // namespace m1pmu

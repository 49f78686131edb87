#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/readings/gathered_counts.h"

// One count of `perf stat`, from any of its three layouts: plain, -x and -j.

namespace m1pmu {

inline constexpr std::size_t kLongestPerfLineBytes = 4096;

struct PerfLine {
  std::string event;
  ForeignCount count;
  std::string scope;           // the CPU, core, thread or cgroup, if perf counted them apart
  bool of_thread = false;      // the scope is a thread, whose counts of 0 perf leaves out
  std::optional<double> time;  // the end of an interval of -I
  bool summary = false;        // it is the summary of the intervals
  double nanoseconds = 0;      // how long it was counted; only -x and -j give this
  std::string damaged;         // the text in the place of the count, if that is not a number
  int number = 0;              // of the line in its file
};

// The counts of one run of a command.
struct PerfRun {
  std::string command;  // as the title of a plain report has it; empty if there is none
  std::vector<PerfLine> lines;
};

// A line of -x or -j.
std::optional<PerfLine> parse_separated_perf_line(std::string_view text);
// Whether a line that parsed as perf's is surely that, and not a row of a table of counts.
bool is_surely_perfs(std::string_view text, const PerfLine& line, const EventTable& table);

// A number as perf prints it in any locale, or as a spreadsheet saves it again.
std::optional<double> perf_number(std::string_view text);
// The same for a count. Perf never prints a count with three decimals, so "1.234" means 1234.
std::optional<double> perf_count(std::string_view text);
// Whether the word is a scope such as "CPU4", "S0-D0-C1" or "N0".
bool names_cpus(std::string_view word);
// Whether the word is a thread's scope, such as "sleep-1234".
bool names_thread(std::string_view word);
bool only_digits(std::string_view text);

}  // namespace m1pmu

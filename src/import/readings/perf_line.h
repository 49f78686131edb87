#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/readings/gathered_counts.h"

// One count of `perf stat`, in each of its three layouts.

namespace m1pmu {

inline constexpr std::size_t kLongestPerfLine = 4096;

struct PerfLine {
  std::string event;
  ForeignCount count;
  std::string scope;           // the CPU, core, thread or cgroup, if perf counted them apart
  bool of_thread = false;      // perf leaves out a thread's counts of 0
  std::optional<double> time;  // the end of an interval of -I
  bool summary = false;        // of the intervals
  double nanoseconds = 0;      // for which it was counted; only -x and -j say
  std::string damaged;         // what stands in the place of the count, if that is not a number
  int number = 0;              // of the line in its file
};

// The counts of one run of a command.
struct PerfRun {
  std::string command;  // as the title of a plain report has it; empty if there is none
  std::vector<PerfLine> lines;
};

// A line of -x or -j.
std::optional<PerfLine> parse_separated_perf_line(std::string_view text);
// Whether such a line cannot be a row of a table of counts.
bool is_surely_perfs(std::string_view text, const PerfLine& line, const EventTable& table);

// A number as perf prints it in any locale, or as a spreadsheet saves it again.
std::optional<double> perf_number(std::string_view text);
// The same for a count. Perf gives none three decimals, so "1.234" is a thousand and more.
std::optional<double> perf_count(std::string_view text);
// "CPU4", "S0-D0-C1", "N0"
bool names_cpus(std::string_view word);
// "sleep-1234"
bool names_thread(std::string_view word);
bool only_digits(std::string_view text);

}  // namespace m1pmu

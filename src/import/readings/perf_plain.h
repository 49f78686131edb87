#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/readings/perf_line.h"

// The lines of the report that `perf stat` prints by default.

namespace m1pmu {

inline constexpr std::string_view kPerfTitle = "Performance counter stats for";

struct PlainLine {
  enum class Kind {
    Count,
    // Empty, or only a metric of perf's own. It may end with the percentage that belongs to the
    // count before it.
    Remark,
    Elapsed,  // the end of a report
    Other,
  };
  Kind kind = Kind::Other;
  PerfLine line;
  bool in_columns = false;  // several spaces or a tab follow the count, as in perf's columns
  bool has_unit = false;    // a unit follows the count, which perf puts after a single space
  double seconds = 0;       // the elapsed time, for Kind::Elapsed
};

PlainLine parse_plain_perf_line(std::string_view text);

// The command in a report's title: " Performance counter stats for './app 100' (5 runs):" gives
// "./app 100".
std::string command_of_title(std::string_view title);

}  // namespace m1pmu

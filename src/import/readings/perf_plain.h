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
    Remark,   // nothing, or only a metric of perf's own. It may end with the last count's share
    Elapsed,  // the end of a report
    Other,
  };
  Kind kind = Kind::Other;
  PerfLine line;
  bool in_columns = false;  // the count is laid out as perf does it, and not as prose
  bool has_unit = false;    // which perf puts after a single space
  double seconds = 0;       // that elapsed
};

PlainLine parse_plain_perf_line(std::string_view text);

// "./app 100", of " Performance counter stats for './app 100' (5 runs):".
std::string command_of_title(std::string_view title);

}  // namespace m1pmu

#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/pairs/pairs.h"

namespace m1pmu {

// Events against the code that was run, in counts per repetition.
struct HeatMap {
  enum class Axis {
    Pairs,    // real less fake; 0 where the pair does not clearly change the event
    Classes,  // the mean over the published tests of one class of instruction
    Tests,    // the mean over the variants of one test
  };
  struct Column {
    std::string name;
    std::size_t members = 1;
    std::vector<std::string> names;  // of the measurements behind a mean
  };
  // A cell for each column, empty where the event was not measured.
  using Row = std::vector<std::optional<double>>;

  Axis axis = Axis::Pairs;
  std::vector<Column> columns;
  std::map<EventId, Row> rows;
};

// One map for each axis that has data. `pairs` are those of the recording.
std::vector<HeatMap> heat_maps(const Recording& recording, std::span<const PairResult> pairs);

}  // namespace m1pmu

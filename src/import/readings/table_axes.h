#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/readings/key_columns.h"
#include "recording/recording.h"

// Whether a table is a curve or a grid, and which columns are then its parameters.

namespace m1pmu {

struct AxisCandidates {
  std::vector<OtherColumn> others;
  // The first column, if it would give the names and holds numbers.
  std::optional<OtherColumn> first;
  // Columns whose title is an event's and a plain word too, as "branches" is.
  std::vector<OtherColumn> events;
  // Their groups leave `first` out, and their first count is none of `events`.
  std::vector<CountedRow> rows;
  bool has_n = false;
};

struct TableAxes {
  std::map<std::string, std::string> meanings;  // as ImportOptions::columns; empty if none differs
  std::vector<std::string> notes;
};

// Nearly all its cells do, since a slip in one should be that line's error.
bool holds_numbers(const OtherColumn& column);

TableAxes find_axes(AxisCandidates table);

// Where a curve stands in a grid.
struct GridPlace {
  std::string subject;
  std::string parameter;
  double value = 0;
};

// Makes rows of a grid of the entries that have a place, by name, and sorts each grid's rows.
void arrange_in_grids(std::vector<Entry>& entries, const std::map<std::string, GridPlace>& places);

}  // namespace m1pmu

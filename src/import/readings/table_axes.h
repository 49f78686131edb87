#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/readings/key_columns.h"
#include "recording/recording.h"

// Decides whether a table is a curve or a grid, and which columns are then its parameters.

namespace m1pmu {

struct AxisCandidates {
  std::vector<OtherColumn> others;
  // The first column, if it holds numbers and would otherwise give the names.
  std::optional<OtherColumn> first;
  // Columns whose title is both an event's name and a plain word, such as "branches".
  std::vector<OtherColumn> events;
  // The rows' groups ignore the column `first`, and their first_count is not from one of `events`.
  std::vector<CountedRow> rows;
  bool has_n = false;
};

struct TableAxes {
  // Like ImportOptions::columns; empty if nothing needs to change.
  std::map<std::string, std::string> meanings;
  std::vector<std::string> notes;
};

// Whether nearly all its cells hold numbers. A few may not, so that a typo becomes an error on its
// own line and does not change how the column is read.
bool holds_numbers(const OtherColumn& column);

TableAxes find_axes(AxisCandidates table);

// Where a curve stands in a grid.
struct GridPlace {
  std::string subject;
  std::string parameter;
  double value = 0;
};

// Turns the entries that are named in `places` into rows of grids, and sorts the rows of each grid.
void arrange_in_grids(std::vector<Entry>& entries, const std::map<std::string, GridPlace>& places);

}  // namespace m1pmu

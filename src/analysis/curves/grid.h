#pragma once

// A grid is a set of scans that differ in the value of another parameter. Each scan is a row.

#include <span>

#include "analysis/curves/scan.h"

namespace m1pmu {

using ScanSet = std::span<const ScanResult* const>;

bool is_grid(ScanSet scans);

// The value of the last of WhatRan::listed, which tells the rows apart.
std::optional<double> row_value(const Entry& entry);

// The values of N that at least half of the rows have, in rising order.
std::vector<std::int64_t> grid_columns(ScanSet scans);

// The columns that a row lacks. A measured row has none: a point that failed is still a point, and
// those that refinement gave to other rows were never due.
std::vector<std::int64_t> holes_in_row(const ScanResult& scan,
                                       const std::vector<std::int64_t>& columns);

}  // namespace m1pmu

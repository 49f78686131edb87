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

// The columns for which an imported row has no point. A row that m1pmu measured never has holes: a
// failed point is still recorded, and the points that refinement added to other rows were not
// planned for this one.
std::vector<std::int64_t> holes_in_row(const ScanResult& scan,
                                       const std::vector<std::int64_t>& columns);

}  // namespace m1pmu

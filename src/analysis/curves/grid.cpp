#include "analysis/curves/grid.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace m1pmu {

bool is_grid(ScanSet scans) {
  return scans.size() > 1 && std::ranges::all_of(scans, [](const ScanResult* scan) {
           return scan->entry != nullptr && !scan->entry->ran.listed.empty();
         });
}

std::optional<double> row_value(const Entry& entry) {
  if (entry.ran.listed.empty()) return std::nullopt;
  const auto found = entry.ran.parameters.find(entry.ran.listed.back());
  if (found != entry.ran.parameters.end()) return static_cast<double>(found->second);
  // WhatRan::parameters holds only whole numbers, so an imported fractional value has to be read
  // from the end of the entry's name.
  std::string fraction = entry.name.substr(entry.name.rfind('=') + 1);
  std::replace(fraction.begin(), fraction.end(), ',', '.');
  return parse_real(fraction);
}

std::vector<std::int64_t> grid_columns(ScanSet scans) {
  std::map<std::int64_t, std::size_t> rows_with;
  std::size_t rows = 0;
  for (const ScanResult* scan : scans) {
    if (!scan->points.empty()) ++rows;
    for (const ScanPoint& point : scan->points) ++rows_with[point.at];
  }
  std::vector<std::int64_t> columns;
  for (const auto& [at, count] : rows_with) {
    if (2 * count >= rows) columns.push_back(at);
  }
  return columns;
}

std::vector<std::int64_t> holes_in_row(const ScanResult& scan,
                                       const std::vector<std::int64_t>& columns) {
  if (!scan.imported) return {};
  std::vector<std::int64_t> holes;
  for (const std::int64_t at : columns) {
    if (!std::ranges::binary_search(scan.points, at, {}, &ScanPoint::at)) holes.push_back(at);
  }
  return holes;
}

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/scan/scan.h"

namespace m1pmu {

// What a scan will measure before any refinement.
struct ScanPlan {
  std::string parameter;
  std::vector<std::int64_t> values;
};

// Throws Usage or Limit for what check_scans() refuses, and Syntax for an error in the file.
ScanPlan plan_scan(const RunContext& context, const ScanOptions& options, const Snippet& snippet);

}  // namespace m1pmu

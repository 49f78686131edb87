#pragma once

#include <span>
#include <string>

#include "analysis/curves/scan.h"
#include "render/format/json.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

// "128 KiB" for a size in bytes, and the plain number for any other unit.
std::string format_size(std::int64_t size, std::string_view unit);

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale = Scale::Linear);

// One result: its plot and its knees, or its failure.
std::string scan_text(const ScanResult& scan, Scale y_scale = Scale::Linear);
// A line for the failure of the scan, or for each of its first failed points.
std::string scan_failures_text(const ScanResult& scan);
// One element of "results".
Json scan_json(const ScanResult& scan);
// A header, a row for each event at each point, and one for each knee.
std::string scans_csv(const Source& source, std::span<const ScanResult> scans);

}  // namespace m1pmu

#pragma once

#include <string>

#include "analysis/curves/scan.h"
#include "render/format/fields.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

// "128 KiB" for a size in bytes, and the plain number for any other unit.
std::string format_size(std::int64_t size, std::string_view unit);

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale = Scale::Linear);

// One result: its plot, its values and its knees, or its failure; and then what ran.
std::string scan_text(const ScanResult& scan, Scale y_scale = Scale::Linear);

// The same two for scans that are compared, with a line and a column for each.
using ScanSet = std::span<const ScanResult* const>;
Plot scans_plot(const Source& source, ScanSet scans, Scale y_scale);
std::string scans_text(ScanSet scans, Scale y_scale);

// A line for the failure of the scan, or for each of its first failed points.
std::string scan_failures_text(const ScanResult& scan);
Row knee_interval_fields(const Knee& knee);
// Its lines are each event at each point, and each knee.
Row scan_row(const ScanResult& scan);

}  // namespace m1pmu

#pragma once

#include <span>
#include <string>

#include "analysis/scan.h"
#include "render/json.h"
#include "render/plot.h"
#include "render/table.h"

namespace m1pmu {

// "128 KiB" of bytes, and else the number.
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

// The whole of a command's output.
std::string render_scans(const Source& source, std::span<const ScanResult> scans, Format format,
                         Scale y_scale = Scale::Linear);
std::string scans_svg(const Source& source, std::span<const ScanResult> scans,
                      Scale y_scale = Scale::Linear);

}  // namespace m1pmu

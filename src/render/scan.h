#pragma once

#include <span>
#include <string>

#include "analysis/scan.h"
#include "render/json.h"
#include "render/plot.h"
#include "render/table.h"

namespace m1pmu {

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale = Scale::Linear);

// One result: its plot and its knees, or its failure.
std::string scan_text(const ScanResult& scan, Scale y_scale = Scale::Linear);
// One element of "results".
Json scan_json(const ScanResult& scan);
// A header, and a row for each event at each point.
std::string scans_csv(const Source& source, std::span<const ScanResult> scans);

// The whole of a command's output.
std::string render_scans(const Source& source, std::span<const ScanResult> scans, Format format,
                         Scale y_scale = Scale::Linear);
std::string scans_svg(const Source& source, std::span<const ScanResult> scans,
                      Scale y_scale = Scale::Linear);

}  // namespace m1pmu

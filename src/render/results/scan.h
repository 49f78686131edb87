#pragma once

#include <string>

#include "analysis/curves/grid.h"
#include "render/format/fields.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

// "128 KiB" for a size in bytes, and the plain number for any other unit.
std::string format_size(std::int64_t size, std::string_view unit);

Plot scan_plot(const Source& source, const ScanResult& scan, Scale y_scale = Scale::Linear);

// One result: its plot, its values and its knees, or its failure; and then what ran.
std::string scan_text(const ScanResult& scan, Scale y_scale = Scale::Linear);

// Like scan_plot() and scan_text(), for scans that are compared. Each has a line and a column.
Plot scans_plot(const Source& source, ScanSet scans, Scale y_scale);
std::string scans_text(ScanSet scans, Scale y_scale);

// Parts that the plots and the text of a grid use too.
std::string scan_event_label(const Event& event);
std::vector<std::int64_t> values_scanned(ScanSet scans);
// A row for each curve at each point, with a column for each scan. Ratios are of the first curve.
Table compared_scans_table(ScanSet scans, const std::vector<std::string>& titles, bool with_ratios);
// Replaces the plot's lines and marks with those of all the scans. Panels are split so that none
// has more than kMostLines.
void add_scan_lines(Plot& plot, ScanSet scans, const std::vector<std::string>& titles);

// A line for the failure of the scan, or for each of its first failed points.
std::string scan_failures_text(const ScanResult& scan);
Row knee_interval_fields(const Knee& knee);
// In CSV, each event at each point is a line, and so is each knee.
Row scan_row(const ScanResult& scan);

}  // namespace m1pmu

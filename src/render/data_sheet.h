#pragma once

#include <span>
#include <string>

#include "analysis/scan.h"
#include "render/table.h"

namespace m1pmu {

// What the built-in probes found, beside the published sizes of the same core. The JSON is that of
// any scans, with "data_sheet" added.
std::string render_data_sheet(const Source& source, std::span<const ScanResult> scans,
                              Format format);

}  // namespace m1pmu

#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/curves/probe_result.h"
#include "render/format/row.h"
#include "render/format/table.h"

namespace m1pmu {

// A probe's figure for people, such as "128 KiB" or "16.0 cycles", or else why there is none.
std::string probe_text(const Structure& structure, const ProbeResult& found);
// The same for scripts. A size is a whole number.
Cell probe_cell(const ProbeResult& found);

// One structure of a data sheet, in words. What is not known is empty.
struct DataSheetLine {
  std::string probe;
  std::string structure;
  std::string size;  // as probe_text
  std::string between;
  bool several_knees = false;
  std::string published;
  std::string off_by;
  std::string publisher;
};

// A line for each scan that is a built-in probe.
std::vector<DataSheetLine> data_sheet_lines(const Source& source,
                                            std::span<const ScanResult> scans);

// What the built-in probes found, beside the published sizes of the same core. The JSON is that of
// any scans, with "data_sheet" added.
std::string render_data_sheet(const Source& source, std::span<const ScanResult> scans,
                              Format format);

}  // namespace m1pmu

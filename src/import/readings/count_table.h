#pragma once

#include <string>
#include <string_view>

#include "import/readings/readings.h"

namespace m1pmu {

// These read a table of counts as a spreadsheet saves it: a row of titles, and then one measurement
// in each row.
bool detect_count_table(std::string_view text, const ImportOptions& options);
void read_count_table(std::string_view text, const std::string& file, const ImportOptions& options,
                      ImportedReadings& readings);

}  // namespace m1pmu

#pragma once

#include <string>
#include <string_view>

#include "import/readings/readings.h"

namespace m1pmu {

// A row of titles, then a measurement a row, as a spreadsheet saves it.
bool detect_count_table(std::string_view text, const ImportOptions& options);
void read_count_table(std::string_view text, const std::string& file, const ImportOptions& options,
                      ImportedReadings& readings);

}  // namespace m1pmu

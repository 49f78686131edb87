#pragma once

#include <string>
#include <string_view>

#include "import/readings/readings.h"

namespace m1pmu {

// The output of `perf stat`, plain or with -x or -j, among any other lines.
bool detect_perf_stat(std::string_view text, const ImportOptions& options);
void read_perf_stat(std::string_view text, const std::string& file, const ImportOptions& options,
                    ImportedReadings& readings);

}  // namespace m1pmu

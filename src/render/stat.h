#pragma once

#include <string>

#include "analysis/stat.h"
#include "render/table.h"

namespace m1pmu {

std::string render_stat(const StatSummary& summary, Format format);

}  // namespace m1pmu

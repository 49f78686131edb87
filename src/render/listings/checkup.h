#pragma once

#include <string>

#include "analysis/overview/checkup.h"
#include "render/format/table.h"

namespace m1pmu {

std::string render_checkup(const Checkup& checkup, Format format);

}  // namespace m1pmu

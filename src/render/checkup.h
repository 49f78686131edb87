#pragma once

#include <string>

#include "analysis/checkup.h"
#include "render/table.h"

namespace m1pmu {

std::string render_checkup(const Checkup& checkup, Format format);

}  // namespace m1pmu

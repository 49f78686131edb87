#pragma once

#include <string>

#include "model/diff.h"
#include "render/format/table.h"

namespace m1pmu {

std::string render_model_diff(const CoreModel& a, const CoreModel& b, const ModelDiff& diff,
                              Format format);

}  // namespace m1pmu

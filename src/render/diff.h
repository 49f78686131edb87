#pragma once

#include <string>

#include "analysis/diff.h"
#include "render/table.h"

namespace m1pmu {

struct DiffSide {
  const Source& source;
  const EventTable& events;
};

std::string render_diff(const Diff& diff, const DiffSide& a, const DiffSide& b, Format format);

}  // namespace m1pmu

#pragma once

#include <string>

#include "analysis/compare/diff.h"
#include "analysis/instructions/table_diff.h"
#include "render/format/table.h"

namespace m1pmu {

struct DiffSide {
  const Source& source;
  const EventTable& events;
};

// The instructions follow the events, if any were compared; CSV has the events alone.
std::string render_diff(const Diff& diff, const DiffSide& a, const DiffSide& b, Format format,
                        const TableDiff& instructions = {});

}  // namespace m1pmu

#pragma once

#include <string>

#include "analysis/instructions/table_diff.h"
#include "render/format/json.h"
#include "render/format/table.h"

namespace m1pmu {

// The instructions that differ, as a document of its own.
std::string render_table_diff(const TableDiff& diff, const Source& a, const Source& b,
                              Format format);

// The same, as a section of a larger document. The text has only the first rows.
std::string table_diff_section(const TableDiff& diff);
Row table_diff_row(const TableDiff& diff);

}  // namespace m1pmu

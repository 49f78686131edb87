#pragma once

// What ran: the call, its memory, the value returned, what a repetition is, and each warning and
// assumption. Every result of code has these, in every format. `entry` may be null.

#include "render/format/json.h"
#include "render/format/table.h"

namespace m1pmu {

// Indented lines. A plain snippet with nothing to remark on has none.
std::string code_notes_text(const Entry* entry);

void add_code_notes(Json& result, const Entry* entry);
// The same for a scan's point, which has only a value of its own.
void add_returned(Json& point, const Entry* entry, std::int64_t at);

// They come after a table's own columns and cells.
std::vector<Column> with_code_columns(std::vector<Column> columns);
std::vector<std::string> code_cells(const Entry* entry, std::optional<std::int64_t> at = {});

}  // namespace m1pmu

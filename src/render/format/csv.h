#pragma once

#include <string>
#include <string_view>

#include "render/format/row.h"

namespace m1pmu {

// Flattens a document to CSV. `header` names the columns, separated by commas. Each row of a
// Cell::lines() becomes a line, unless it has Cell::lines() of its own, whose rows then do. A
// column takes the field of its name from that row, or else from the nearest enclosing row, and is
// empty if there is none.
std::string csv_text(const Row& document, std::string_view header);

}  // namespace m1pmu

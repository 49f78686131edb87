#pragma once

#include <string>
#include <string_view>

#include "render/format/row.h"

namespace m1pmu {

// `header` names the columns, with commas between. There is a line for each row of the document's
// Cell::lines(), unless that row has lines of its own. A column takes the innermost field of its
// name, and is empty if there is none.
std::string csv_text(const Row& document, std::string_view header);

}  // namespace m1pmu

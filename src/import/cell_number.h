#pragma once

#include <optional>
#include <string_view>

namespace m1pmu {

enum class DecimalMark { Point, Comma };

// A number, 0 or more, as a spreadsheet shows it: "1234.5", "1,234.5", "1 234,5", "1'234" or
// "1.2E+09". Nothing if it cannot be read with that decimal mark.
std::optional<double> parse_cell_number(std::string_view cell, DecimalMark mark);

}  // namespace m1pmu

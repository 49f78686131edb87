#pragma once

// With --per, people are shown figures per element. `elements` is 0 without it.

#include <cstdint>
#include <optional>
#include <string>

#include "render/format/row.h"

namespace m1pmu {

// "per element" or "per repetition"
std::string_view per_what(std::uint64_t elements);
// Formats a figure that is already per element, if there are elements. Such figures are small, so
// they get one more digit.
std::string shown_figure(std::optional<double> figure, std::uint64_t elements);
// The field "per", or no field without --per.
Row per_fields(std::uint64_t elements);

}  // namespace m1pmu

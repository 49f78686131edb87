#pragma once

// With --per, people are shown figures per element. `elements` is 0 without it.

#include <cstdint>
#include <optional>
#include <string>

#include "render/format/row.h"

namespace m1pmu {

// "per element" or "per repetition"
std::string_view per_what(std::uint64_t elements);
// A figure that has been divided already. Those per element are small, so they get a digit more.
std::string shown_figure(std::optional<double> figure, std::uint64_t elements);
// "per", if there is one.
Row per_fields(std::uint64_t elements);

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recording/recording.h"

// Long lists of numbers are stored as JSON strings, which are much smaller than JSON arrays and
// quicker to read. Each unpack function returns nothing if its text is malformed.

namespace m1pmu {

// "1005 1004*9" is 1005, and then 1004 nine times.
std::string pack_samples(const Samples& samples);
std::optional<Samples> unpack_samples(std::string_view text);

// The event, its counter and the samples: "0x95@5 1005 1004*9". There is no "@5" if the counter is
// not known.
std::string pack_series(const Series& series);
std::optional<Series> unpack_series(std::string_view text);

// "f9400020 d503201f"
std::string pack_code(const std::vector<std::uint32_t>& code);
std::optional<std::vector<std::uint32_t>> unpack_code(std::string_view text);

}  // namespace m1pmu

#pragma once

#include <optional>
#include <string_view>

#include "recording/test_purpose.h"

namespace m1pmu {

// For applecpu's pages and for formats 1 and 2, in which only its title says what a test is:
// "uops", "throughput (slow)", "Latency 1->4 roundtrip: d3 to x0" or "pipes: 4 form with 30 add".
// Gives nothing for any other title.
std::optional<TestPurpose> parse_test_title(std::string_view title);

}  // namespace m1pmu

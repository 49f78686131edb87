#pragma once

#include <optional>
#include <string_view>

#include "recording/test_purpose.h"

namespace m1pmu {

// Works out a test's purpose from its title, which is all that applecpu's pages and formats 1 and 2
// have: "uops", "throughput (slow)", "Latency 1->4 roundtrip: d3 to x0" or "pipes: 4 form with 30
// add". Returns nothing for any other title.
std::optional<TestPurpose> parse_test_title(std::string_view title);

}  // namespace m1pmu

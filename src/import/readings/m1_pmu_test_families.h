#pragma once

#include <string>
#include <string_view>

namespace m1pmu {

// What one turn of an m1_pmu_test experiment does on a Chip::core_name(), as Measurement::does.
// Empty if its family is not known.
std::string describe_pmu_test(std::string_view name, std::string_view core);

}  // namespace m1pmu

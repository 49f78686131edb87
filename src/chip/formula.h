#pragma once

#include <functional>
#include <string_view>

namespace m1pmu {

// The value of a MetricDefinition::formula. It is NaN if anything in it is divided by zero.
double evaluate_formula(std::string_view formula,
                        const std::function<double(std::string_view name)>& value_of);

}  // namespace m1pmu

// Checks that a model's figures make sense together, such as a cache having a line for each way.
#pragma once

#include <string>
#include <string_view>

#include "model/config.h"
#include "model/core_model.h"

namespace m1pmu {

inline constexpr std::string_view kPipesSubject = "pipes";

// Each of these throws Syntax, with the figure's line where it has one.
[[noreturn]] void refuse_figure(const Figure& figure, const std::string& file,
                                std::string_view problem);
[[noreturn]] void refuse_value(const Figure& figure, const std::string& file,
                               std::string_view wanted);
const Figure& needed_figure(const CoreModel& model, std::string_view subject, std::string_view key);
void check_consistency(const CoreModel& model, const CoreConfig& core);

// Whether a model may give these instructions no pipes.
bool may_never_issue(const Selector& selector);

}  // namespace m1pmu

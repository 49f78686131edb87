// The figures that a model can have, and the values that each can take.
#pragma once

#include <optional>
#include <string>

#include "model/config.h"
#include "model/core_model.h"

namespace m1pmu {

// Throws Syntax, with the figure's line, if one is unknown, impossible or missing.
CoreConfig config_of(const CoreModel& model);

// The figure with its subject and value in canonical spelling. It throws as config_of() does.
Figure respelt(Figure figure, const std::string& file);

// The figure that decides a value: the one of that name, or for a cost that of a wider selector.
// Null if the model leaves the value at its default.
const Figure* deciding_figure(const CoreModel& model, std::string_view subject,
                              std::string_view key);
// Empty unless the figure may be left out.
std::string default_value(std::string_view subject, std::string_view key);

// "128KiB"
std::string size_text(std::uint64_t bytes);

}  // namespace m1pmu

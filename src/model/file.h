// Model files, and the cores that are built in. docs/files.md has the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/core_model.h"

namespace m1pmu {

inline constexpr std::uint64_t kModelFileBytes = 256 * 1024;

// Throws Syntax, with the line, for anything that config_of() could not use.
CoreModel parse_model(std::string_view text, const std::string& file);
// Whether a text starts as a model file does.
bool looks_like_model(std::string_view text);
// Every figure, under its origin.
std::string model_text(const CoreModel& model);

// The files of src/model/cores/, each named after its core.
std::vector<std::string> built_in_core_names();
// Throws Usage for any other name.
CoreModel built_in_core(std::string_view name);

}  // namespace m1pmu

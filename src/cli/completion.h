#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace m1pmu {

// Prints what the last word could become, a line each. The shell adds file names.
ExitStatus print_completions(const CLI::App& app, const std::vector<std::string>& words);

}  // namespace m1pmu

#pragma once

#include <CLI/CLI.hpp>

#include "cli/common.h"

namespace m1pmu {

// Call these after adding the command's SNIPPET argument.
void add_code_options(CLI::App& command, CommonOptions& common);  // --args --memory --cc --cflags
void add_function_options(CLI::App& command, CommonOptions& common);  // with --function
void add_timing_options(CLI::App& command, CommonOptions& common);    // --per --latency

}  // namespace m1pmu

#pragma once

#include <CLI/CLI.hpp>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Both come after the command's SNIPPET argument.
void add_code_options(CLI::App& command, CodeOptions& options);  // --args --memory --cc --cflags
void add_function_options(CLI::App& command, CodeOptions& options);  // with --function

}  // namespace m1pmu

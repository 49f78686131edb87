#pragma once

#include "cli/common.h"

// What `table` and `analyze --table` share.
namespace m1pmu {

// --markdown. Call it after add_format_options() or add_measuring_options().
CLI::Option* add_markdown_option(CLI::App& command, CommonOptions& options);

// Prints the instruction table of a recording. The status says whether any form failed. Throws
// Recording if it holds no tests of instructions.
ExitStatus show_table(const Recording& recording, const EventTable& events, Format format,
                      bool every_detail);
// The same for its tests of fusion alone.
ExitStatus show_fusion(const Recording& recording, const EventTable& events, Format format,
                       bool every_detail);
bool holds_only_fusion(const Recording& recording);

}  // namespace m1pmu

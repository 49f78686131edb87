#pragma once

#include "cli/common.h"

namespace m1pmu {

IfExists if_exists(const CommonOptions& options);

// Throws Usage or Io if the file of -o or --svg may not be written. Call it after the inputs have
// been read, since no output may replace one, and before any long work.
void check_outputs(const CommonOptions& options);

// Registers the files that a snippet includes as inputs, so that no output replaces one. m1pmu
// would not otherwise know of them, since only the assembler reads them.
void note_included_files(const SnippetText& snippet);

}  // namespace m1pmu

#pragma once

#include "snippet/source/snippet.h"

namespace m1pmu {

// Turns the LLVM-EXEGESIS- comments into set-up code and a size of memory. One that is not
// understood gets a warning in `snippet.notes`.
void apply_exegesis_annotations(Snippet& snippet);

}  // namespace m1pmu

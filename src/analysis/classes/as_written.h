#pragma once

#include "recording/recording.h"

namespace m1pmu {

// Whether each instruction of a measurement's code ran once a repetition, and no other did. Only
// then does the code say how many instructions of a class ran. Code that calls, skips or loops
// does not, and nor does code that is missing.
bool runs_as_written(const Located& row);

}  // namespace m1pmu

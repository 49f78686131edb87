#pragma once

#include "recording/recording.h"

namespace m1pmu {

// Whether each instruction of a measurement's code ran exactly once a repetition, and no other
// instruction ran. Only then can the instructions of a class be counted from the machine code. It
// is false for code that calls, skips or loops, and where the code was not recorded.
bool runs_as_written(const Located& row);

}  // namespace m1pmu

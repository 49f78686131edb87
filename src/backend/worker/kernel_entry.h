#pragma once

#include "snippet/source/memory.h"

namespace m1pmu {

// For `//@ enter-kernel`, which tests how a core treats registers that the thread has not written
// since it left the kernel. The thread sleeps briefly, and goes from the kernel straight into the
// program at `entry`. Compiled code in between would write registers that the snippet keeps.
void sleep_and_call(Address entry);

}  // namespace m1pmu

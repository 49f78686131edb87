#pragma once

#include "snippet/source/memory.h"

// Saves the thread state that a snippet can change, and that the next run or the worker itself
// would inherit: the thread pointer, FPCR, and the modes DIT and SSBS, which change how fast code
// runs.
namespace m1pmu {

void save_thread_state();
// Does nothing before a save. Safe in a signal handler, and with a corrupt thread pointer.
void restore_thread_state();

// The program counter of the thread that a signal interrupted. `context` is the handler's third
// argument.
Address program_counter(const void* context);
void set_program_counter(void* context, Address pc);

}  // namespace m1pmu

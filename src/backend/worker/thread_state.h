#pragma once

#include "snippet/source/memory.h"

// What a snippet can change in its thread, and the next run or the worker itself would inherit: the
// thread pointer, FPCR, and the modes DIT and SSBS, which change how fast code runs.
namespace m1pmu {

void save_thread_state();
// Does nothing before a save. Safe in a signal handler, and with a corrupt thread pointer.
void restore_thread_state();

// Of the thread that a signal interrupted. `context` is the handler's third argument.
Address program_counter(const void* context);
void set_program_counter(void* context, Address pc);

}  // namespace m1pmu

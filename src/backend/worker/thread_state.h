#pragma once

// What a snippet can change in its thread, and the next run or the worker itself would inherit: the
// thread pointer, FPCR, and the modes DIT and SSBS, which change how fast code runs.
namespace m1pmu {

void save_thread_state();
// Does nothing before a save. Safe in a signal handler, and with a corrupt thread pointer.
void restore_thread_state();

}  // namespace m1pmu

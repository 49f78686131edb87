#pragma once

namespace m1pmu {

// Makes the first SIGINT or SIGTERM a request to stop, which also ends blocking calls with EINTR.
// A second one kills the process.
void catch_interrupts();
bool interrupt_requested();
// Throws Interrupted once a stop has been requested.
void throw_if_interrupted();

}  // namespace m1pmu

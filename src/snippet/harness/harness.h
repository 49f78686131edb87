#pragma once

#include <cstdint>
#include <string>

#include "snippet/harness/workload.h"
#include "snippet/image/object_code.h"

namespace m1pmu {

// The loop and the window that the programs of a workload share, so that the empty program has the
// same overhead as the others.
struct LoopShape {
  WindowCode window;
  int counter;  // the register in which the harness counts turns
  std::uint64_t unroll;
  std::uint64_t iterations;
  std::uint64_t largest_copy_bytes;
  bool calls = false;  // the body is a call, so the harness reads and writes Mailbox::call
  RegisterSet kept;
};

// The bytes that one copy of the body takes, with the padding for its alignment.
std::uint64_t copy_bytes(const ObjectCode& code);

// Wraps one side in the harness and links it to run at `base`. If the side has linked objects, the
// harness follows their code instead. Throws Assembly, naming `file`.
//
// The harness saves the caller's state, writes every register, runs the set-up, opens the window,
// runs the unrolled loop, closes the window and restores the caller's state. The window is the time
// in which the counters count. Only the code that opens and closes it depends on the backend.
//
// The body is assembled once, and each copy is relocated by itself. That is why named labels work
// in an unrolled loop.
Program build_program(const ObjectCode& code, const LoopShape& loop, Address base,
                      const std::string& file);

}  // namespace m1pmu

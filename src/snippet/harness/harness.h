#pragma once

#include <cstdint>
#include <string>

#include "snippet/harness/workload.h"
#include "snippet/image/object_code.h"

namespace m1pmu {

// What all the programs of a workload share, so that the empty one has the others' overhead.
struct LoopShape {
  WindowCode window;
  int counter;  // the harness's register
  std::uint64_t unroll;
  std::uint64_t iterations;
  std::uint64_t largest_copy_bytes;
  bool calls = false;  // the body is a call, so the harness heeds and fills in Mailbox::call
  RegisterSet kept;
};

// The room that one copy of the body takes.
std::uint64_t copy_bytes(const ObjectCode& code);

// Wraps one side in the harness and links it to run at `base`, or else after its linked code.
// Throws Assembly, naming `file`.
Program build_program(const ObjectCode& code, const LoopShape& loop, Address base,
                      const std::string& file);

}  // namespace m1pmu

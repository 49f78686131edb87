#pragma once

#include <span>
#include <vector>

#include "backend/trace.h"
#include "recording/annotation.h"

namespace m1pmu {

// Finds how many cycles the traced code would take if one of the core's limits were removed. That
// is called lifting the limit.
class Lifter {
 public:
  // `cycles` is the reported figure for a repetition, which leaves out the harness's cycles.
  Lifter(RunTracer& tracer, const Trace& trace, double cycles);

  // Lifts each limit that the run met, for Annotation::lifts. If none gains alone, it adds a set of
  // limits that gain together.
  std::vector<Lift> lift_each();
  // Sets `cycles_if_hit` of the accesses whose misses are likeliest to cost time. `numbers` holds
  // the trace's number for each instruction of `code`.
  void try_hits(std::vector<AnnotatedInstruction>& code, std::span<const std::uint32_t> numbers);

 private:
  Lift lift(const std::vector<CoreLimit>& limits, std::span<const std::uint32_t> only = {});

  RunTracer& tracer_;
  const Trace& trace_;
  double cycles_;
};

}  // namespace m1pmu

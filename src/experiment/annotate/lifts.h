#pragma once

#include <span>
#include <vector>

#include "backend/trace.h"
#include "recording/annotation.h"

namespace m1pmu {

// Asks what the traced code would take without each limit.
class Lifter {
 public:
  // `cycles` are those of a repetition as they are reported, without the harness's.
  Lifter(RunTracer& tracer, const Trace& trace, double cycles);

  // As Annotation::lifts has them.
  std::vector<Lift> lift_each();
  // Sets `cycles_if_hit` of the likeliest causes. `numbers` are the trace's, of each in `code`.
  void try_hits(std::vector<AnnotatedInstruction>& code, std::span<const std::uint32_t> numbers);

 private:
  Lift lift(const std::vector<CoreLimit>& limits, std::span<const std::uint32_t> only = {});

  RunTracer& tracer_;
  const Trace& trace_;
  double cycles_;
};

}  // namespace m1pmu

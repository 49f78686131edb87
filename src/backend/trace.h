// What a simulated core can say about one run, instruction by instruction.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chip/core_limit.h"
#include "model/pipes.h"
#include "snippet/source/memory.h"

namespace m1pmu {

// The size of an earlier run, so that the tracer can spread its samples evenly over the next one.
struct RunSize {
  std::uint64_t windows = 1;
  std::uint64_t instructions = 0;  // in all its windows
  std::uint64_t cycles = 0;
};

// One instruction of the user's code. All the copies of an unrolled body are merged into the first.
// Counts and cycles are totals over the run.
struct TracedInstruction {
  Address address = 0;
  std::uint32_t word = 0;
  std::uint64_t runs = 0;
  unsigned uops = 0;              // that retire
  std::vector<CoreLimit> units;   // for each unit that it uses, the limit that stands for its pipes
  std::vector<PipeMask> pipes;    // of each uop that issues
  bool fused = false;             // with the instruction before it
  std::optional<double> latency;  // to its last result; nothing if it has none
  double critical_cycles = 0;     // the cycles of the critical path that it accounts for
  std::map<std::string, std::uint64_t> events;  // misses and mispredicts, by Apple's names
  // The instructions that ran next. A call leads to the instruction after it, and a return nowhere.
  std::vector<std::uint32_t> successors;
};

struct Trace {
  std::vector<TracedInstruction> instructions;  // in the order in which they first ran
  std::uint64_t repetitions = 0;
  std::uint64_t cycles = 0;            // the harness's included
  double harness_critical_cycles = 0;  // the cycles of the critical path that are the harness's
  std::vector<PipeWork> work;
  // The limits that the run hit; lifting any other alone changes nothing.
  std::vector<CoreLimit> limits_met;
};

struct CarriedChain {
  double cycles = 0;  // its latency in each turn
  std::vector<std::uint32_t> instructions;
};

// Follows the runs of the real side, from Session::trace() until finish().
class RunTracer {
 public:
  virtual ~RunTracer() = default;

  virtual Trace finish() = 0;
  // The fraction of its time that the run would take on a core without these limits. They are
  // lifted for the instructions in `only`, or for all if that is empty.
  virtual double time_without(CoreLimits limits, std::span<const std::uint32_t> only) = 0;
  // The dependency chain that the loop carries from turn to turn. `loop` must be sorted, so that
  // its header is first. Returns nothing if too few of its turns were sampled.
  virtual std::optional<CarriedChain> carried_chain(std::span<const std::uint32_t> loop) = 0;
};

}  // namespace m1pmu

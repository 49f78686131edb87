// What a core's model says of some code, instruction by instruction. It is never a measurement.
// Counts and cycles are those of one repetition.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "chip/core_limit.h"

namespace m1pmu {

struct AnnotatedInstruction {
  std::string text;
  std::string symbol;  // the function that it is in, or a snippet's "body" or "support"
  std::uint64_t offset = 0;
  std::string file;  // empty if it has no line
  std::optional<int> line;
  std::optional<std::size_t> loop;  // the innermost that holds it

  double runs = 0;
  unsigned uops = 0;
  std::string pipes;              // of each uop: "2*m1-2,4 + i1-6", "none" or "fused"
  std::vector<CoreLimit> units;   // for each unit that it uses, the limit that stands for its pipes
  std::optional<double> latency;  // nothing if it has no result
  double critical = 0;            // its share of the critical path
  std::map<std::string, double> events;  // misses and mispredicts; one that is left out is 0
  // The cycles that the code would take if this instruction and those like it always hit the cache.
  // It is set only if memory is the limit, and only for a few likely causes.
  std::optional<double> cycles_if_hit;

  double count_of(const std::string& event) const {
    return events.contains(event) ? events.at(event) : 0;
  }
  double mispredicts() const { return count_of("BRANCH_MISPRED_NONSPEC"); }
  double l1d_misses() const {
    return count_of("L1D_CACHE_MISS_LD_NONSPEC") + count_of("L1D_CACHE_MISS_ST_NONSPEC");
  }
  double tlb_misses() const { return count_of("L1D_TLB_MISS_NONSPEC"); }
  double l1i_misses() const { return count_of("L1I_CACHE_MISS_DEMAND"); }
  double order_violations() const { return count_of("ST_MEMORY_ORDER_VIOLATION_NONSPEC"); }
  bool operator==(const AnnotatedInstruction&) const = default;
};

struct AnnotatedLoop {
  std::optional<std::size_t> parent;  // the index of the enclosing loop, which comes earlier
  double turns = 0;
  // The latency of the dependency chain that is carried from turn to turn. Nothing if it was not
  // worked out.
  std::optional<double> chain_cycles;
  std::vector<std::size_t> chain;  // the indexes of that chain's instructions

  bool operator==(const AnnotatedLoop&) const = default;
};

// Pipes that are equally busy.
struct PipePressure {
  std::string pipes;
  double cycles = 0;  // the cycles for which each is busy

  bool operator==(const PipePressure&) const = default;
};

// The cycles that the code would take on a core without these limits.
struct Lift {
  std::vector<CoreLimit> limits;
  double cycles = 0;

  bool operator==(const Lift&) const = default;
};

struct Annotation {
  std::string model;  // the name of the core, or the model's file
  std::string file;   // the file whose text the entry holds
  double cycles = 0;
  // The harness's share of the critical path. The instructions' shares are of the rest.
  double harness_share = 0;
  std::vector<AnnotatedInstruction> instructions;  // those of a loop stand together
  std::vector<AnnotatedLoop> loops;
  std::vector<PipePressure> pressure;  // the busiest first
  // One for each limit that the code hits. If lifting none of them alone saves time, one more entry
  // has the smallest set that does so together.
  std::vector<Lift> lifts;

  bool operator==(const Annotation&) const = default;
};

}  // namespace m1pmu

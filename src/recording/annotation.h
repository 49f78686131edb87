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
  std::string symbol;  // that it follows: a function, or a snippet's "body" or "support"
  std::uint64_t offset = 0;
  std::string file;  // empty if it has no line
  std::optional<int> line;
  std::optional<std::size_t> loop;  // the innermost that holds it

  double runs = 0;
  unsigned uops = 0;
  std::string pipes;                     // of each uop: "2*m1-2,4 + i1-6", "none" or "fused"
  std::vector<CoreLimit> units;          // the pipes of each unit that it uses
  std::optional<double> latency;         // nothing if it has no result
  double critical = 0;                   // its share of the critical path
  std::map<std::string, double> events;  // misses and mispredicts; one that is left out is 0
  // Where memory is the limit, for a few likely causes: what the code would take if this
  // instruction and those like it always hit.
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
  std::optional<std::size_t> parent;  // an earlier loop
  double turns = 0;
  // What each turn hands on to the next. Nothing if that was not worked out.
  std::optional<double> chain_cycles;
  std::vector<std::size_t> chain;  // its instructions

  bool operator==(const AnnotatedLoop&) const = default;
};

// Pipes that are equally busy.
struct PipePressure {
  std::string pipes;
  double cycles = 0;  // of each

  bool operator==(const PipePressure&) const = default;
};

// What the code takes on a core that does not have these limits.
struct Lift {
  std::vector<CoreLimit> limits;
  double cycles = 0;

  bool operator==(const Lift&) const = default;
};

struct Annotation {
  std::string model;  // the name of the core, or the model's file
  std::string file;   // whose text the entry holds
  double cycles = 0;
  double harness_share = 0;  // of the critical path, which the instructions' shares leave out
  std::vector<AnnotatedInstruction> instructions;  // those of a loop stand together
  std::vector<AnnotatedLoop> loops;
  std::vector<PipePressure> pressure;  // the busiest first
  // One for each limit that the code meets. If none of them gains, one more has the fewest limits
  // that gain together.
  std::vector<Lift> lifts;

  bool operator==(const Annotation&) const = default;
};

}  // namespace m1pmu

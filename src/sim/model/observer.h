// What a core can tell of each instruction that it runs.
#pragma once

#include <optional>

#include "sim/model/core.h"
#include "sim/model/tally.h"

namespace m1pmu {

// Where the mapper stands.
struct MapPosition {
  Cycle cycle = 0;
  unsigned used = 0;  // of its width, in that cycle
  // What it has waited for since the last report, unless that was the front end.
  std::optional<Activity> stall;
};

struct UopTiming {
  const Uop& uop;
  UopCost cost;
  MapPosition mapped;
  Cycle earliest = 0;        // that its mapping allows it to issue
  Cycle queue_room = 0;      // in the load or store queue
  Cycle scheduler_room = 0;  // of a load or a store
  Cycle ready = 0;           // it has its inputs, a place in its queue, and its turn in any order
  Cycle issued = 0;
  Cycle done = 0;
  Cycle usable = 0;      // by other uops, which is sooner if its result was predicted
  bool flushed = false;  // a load that ran ahead of a store, and was fetched again
  bool fused = false;    // with the uop before it, whose place it takes
};

struct InstructionTiming {
  const Prepared& prepared;
  MapPosition mapped;
  Cycle done = 0;
  bool holds_up_mapper = false;  // it caused a flush, or ran alone
  const ActivityCounts& counts;  // of the window so far; only misses and flushes are up to date
  bool fused = false;            // with the instruction before it
};

class CoreObserver {
 public:
  virtual ~CoreObserver() = default;
  // These are called in this order, for one instruction after another.
  virtual void started(const Prepared& prepared, const Outcome& outcome) = 0;
  virtual void issued(const UopTiming& timing) = 0;
  virtual void finished(const InstructionTiming& timing) = 0;
};

}  // namespace m1pmu

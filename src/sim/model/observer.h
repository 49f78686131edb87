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
  // Why the back end stalled it since the last report, if it did.
  std::optional<Activity> stall;
};

struct UopTiming {
  const Uop& uop;
  UopCost cost;
  MapPosition mapped;
  Cycle earliest = 0;        // the first cycle in which it could issue, given its mapping
  Cycle queue_room = 0;      // when the load or store queue had room
  Cycle scheduler_room = 0;  // when the load/store scheduler had room
  Cycle ready = 0;           // when it had its inputs, a queue entry, and its turn if ordered
  Cycle issued = 0;
  Cycle done = 0;
  Cycle usable = 0;      // when other uops could use its result; before `done` if predicted
  bool flushed = false;  // a load that ran ahead of a store, and was fetched again
  bool fused = false;    // fused with the uop before it, whose place it takes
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

#pragma once

#include <cstdint>

#include "model/costs.h"

namespace m1pmu {

struct CacheConfig {
  std::uint64_t bytes = 0;
  unsigned ways = 0;
  unsigned line_bytes = 0;  // a power of two
};

struct TlbConfig {
  unsigned entries = 0;
  unsigned ways = 0;
};

// The figures of a CoreModel, as the simulator uses them. None need be a power of two unless it
// says so. Times are in cycles.
struct CoreConfig {
  unsigned width = 0;  // uops mapped in a cycle
  // Of `width` instructions in a row, how many moves of a constant the mapper can eliminate.
  unsigned removed_constants = 0;
  CostTable costs;
  Divider divider;

  unsigned reorder_groups = 0;  // the reorder buffer holds reorder_groups * group_uops nops
  unsigned group_uops = 0;
  unsigned renames = 0;            // register writes in flight, of all files and eliminated moves
  unsigned integer_registers = 0;  // free for renaming
  unsigned fp_registers = 0;
  unsigned flag_registers = 0;
  unsigned load_queue = 0;
  unsigned store_queue = 0;
  unsigned integer_scheduler = 0;  // uops that can wait to issue
  unsigned load_store_scheduler = 0;
  unsigned load_store_dispatch = 0;  // uops that can queue for a place in that scheduler
  unsigned simd_scheduler = 0;
  // The scheduler entries of one pipe. Each pipe has a part of its unit's scheduler, so fewer uops
  // can wait if only one pipe can run them.
  unsigned integer_pipe_scheduler = 0;
  unsigned simd_pipe_scheduler = 0;

  unsigned return_stack = 0;
  unsigned target_buffer = 0;       // taken branches that the predictor's first stage knows
  unsigned branch_history = 0;      // taken branches
  unsigned mispredict_penalty = 0;  // from the branch's result to the next uop's mapping

  CacheConfig l1i;
  CacheConfig l1d;
  CacheConfig l2;
  TlbConfig itlb;
  TlbConfig dtlb;
  TlbConfig l2_tlb;
  unsigned page_bytes = 0;  // a power of two

  // From the issue of a load that misses L1D to its use.
  unsigned l2_latency = 0;
  unsigned memory_latency = 0;
  // Added to a load's latency when it misses the L1 TLB, and when it also needs a table walk.
  unsigned dtlb_miss_penalty = 0;
  unsigned table_walk_penalty = 0;

  // The bandwidth that one core can draw from L2 and from memory.
  unsigned l2_bytes_per_cycle = 0;
  unsigned memory_bytes_per_cycle = 0;
  unsigned memory_misses = 0;  // in flight at once, apart from those of the prefetcher
  // A load's result can be the base address of the next load this many cycles before its latency
  // ends.
  unsigned pointer_lead = 0;

  // Whether a load that keeps reading one address, or one value, stops waiting for its inputs.
  bool predicts_load_addresses = false;
  bool predicts_load_values = false;

  // A long run of adjacent stores may fill half of L1D, and the rest of it bypasses L1D. A core
  // that does not do this prefetches for stores as it does for loads.
  bool streams_stores = false;
  // After an L1I miss, how often fetch also asks for the next line before it is redirected.
  double fetch_run_on = 0;
  unsigned taken_branches = 0;     // that fetch can follow in a cycle
  unsigned fetch_line_cycles = 0;  // for each line of straight-line code that comes from L2
  // The cost of the flush after a compare-and-swap or store-exclusive fails; 0 for no flush.
  unsigned failed_atomic_penalty = 0;
};

}  // namespace m1pmu

#include "sim/model/totals.h"

#include <algorithm>

namespace m1pmu {
namespace {

constexpr std::uint64_t kCyclesForEachTimerTick = 128;  // 24 MHz on a core at about 3.1 GHz
constexpr std::uint64_t kUnclockedForEachSyncBarrier = 2;

std::uint64_t remainder_of(std::uint64_t whole, std::uint64_t part) {
  return whole - std::min(whole, part);
}

void total_map_slots(ActivityCounts& counts, unsigned width) {
  using enum Activity;
  counts[DecodedUop] += counts[MappedUop];
  counts[MapStallCycle] += counts[MapDispatchStallCycle] + counts[MapWindowStallCycle];
  counts[MapStallSlot] = counts[MapStallCycle];
  counts[MapBubbleSlot] = remainder_of(remainder_of(counts[Cycle], counts[MapRewindCycle]) * width,
                                       counts[MappedUop] + counts[MapStallSlot]);
  for (const Activity stall : {MapStallCycle, MapDispatchStallCycle, MapWindowStallCycle}) {
    counts[stall] /= width;
  }
}

void total_uops(ActivityCounts& counts) {
  using enum Activity;
  counts[IssuedUop] = counts[IssuedIntegerUop] + counts[IssuedLoadStoreUop] + counts[IssuedSimdUop];
  counts[IssuedArithmeticUop] = counts[IssuedIntegerUop] - counts[IssuedBranchUop];
  counts[DispatchedUop] =
      counts[DispatchedIntegerUop] + counts[DispatchedLoadStoreUop] + counts[DispatchedSimdUop];
}

void total_cycles(ActivityCounts& counts) {
  using enum Activity;
  const std::uint64_t cycles = counts[Cycle];
  counts[TimerTick] = cycles / kCyclesForEachTimerTick;
  counts[AwakeCycle] = remainder_of(cycles, counts[SleepCycle]);
  counts[ClockedCycle] =
      remainder_of(counts[AwakeCycle], kUnclockedForEachSyncBarrier * counts[RetiredSyncBarrier]);
  counts[SimdAsleepCycle] = remainder_of(cycles, counts[SimdAwakeCycle]);
  counts[NonIntegerCycle] =
      std::max(counts[SimdAwakeCycle], remainder_of(cycles, counts[IntegerAwakeCycle]));
}

}  // namespace

ActivityCounts with_totals(ActivityCounts counts, unsigned width) {
  total_map_slots(counts, width);
  total_uops(counts);
  total_cycles(counts);
  return counts;
}

}  // namespace m1pmu

// The latencies that `table` takes out of longer chains, against the simulator's own.
#include <gmock/gmock.h>

#include "render/instructions/figures.h"
#include "support/cores.h"
#include "support/simulated_table.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> latencies_on(const CoreConfig& core,
                                      const std::vector<std::string>& forms) {
  const SimulatedTableRun run({}, core, forms, {.pipes = false});
  std::vector<std::string> cells;
  for (const InstructionRow& row : run.table.rows) cells.push_back(format_each_latency(row));
  return cells;
}

TEST(Latencies, OfLoadsAreExactOnACoreThatPredictsThem) {
  const CoreConfig core = core_named("firestorm",
                                     "loads predicts_addresses=yes predicts_values=yes\n"
                                     "load latency=6\n"
                                     "pointer_authenticate latency=5");
  EXPECT_THAT(latencies_on(core, {"ldr x0, [x1, #-24]!", "ldrb w0, [x1]", "ldr q0, [x1]",
                                  "ldrab x0, [x1]", "caspal x0, x1, x2, x3, [x4]"}),
              ElementsAre("x1->x0: 6; x1->x1: 1; x1->x0 (pointer chase): 5", "x1->w0: 6",
                          "x1->q0: 6", "x1->x0: 11", "x4->x0: 4; x4->x1: 4"));
}

TEST(Latencies, BetweenTheRegisterFilesAreSplitThroughTheFlags) {
  const CoreConfig core = core_named("firestorm",
                                     "move_to_vector latency=3\n"
                                     "move_to_integer latency=2\n"
                                     "enter_integer latency=5");
  EXPECT_THAT(latencies_on(core, {"fmov d0, x1", "fmov x0, d1", "scvtf d0, x1"}),
              ElementsAre("x1->d0: 3", "d1->x0: 7", "x1->d0: 6"));
}

TEST(Latencies, BetweenTheRegisterFilesStayBoundsIfThePathsDoNotAddUp) {
  const CoreConfig core = core_named("firestorm", "float_compare latency=5");
  EXPECT_THAT(latencies_on(core, {"fmov d0, x1", "ldr q0, [x1]"}),
              ElementsAre("x1->d0: <=10", "x1->q0: <=9"));
}

}  // namespace
}  // namespace m1pmu

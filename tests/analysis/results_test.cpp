#include "analysis/overview/results.h"

#include <gmock/gmock.h>

namespace m1pmu {
namespace {

TEST(Results, WarnOfAZeroFromACounterThatPerfGuessed) {
  const EventTable table(find_chip("m1"));
  Recording recording{{.backend = "perf"},
                      {{.kind = SingleEntry{{.events = {"cycles", "INST_INT_LD", "0x33"}}}}}};
  EXPECT_THAT(analyze_recording(recording, table).warnings,
              testing::ElementsAre(testing::HasSubstr("the counters of 0x33 are not known")));
  recording.source.backend = "native";
  EXPECT_THAT(analyze_recording(recording, table).warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace m1pmu

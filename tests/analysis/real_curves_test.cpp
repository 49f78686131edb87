#include <gtest/gtest.h>

#include "analysis/scan.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

struct RealCurve {
  std::string prefix;
  std::string event;
  // In the curve's own unit, from the published sizes; 0 for a flat curve.
  double firestorm;
  double icestorm;
};

TEST(RealCurves, TheKneeIsWithin15PercentOfThePublishedSizeOnBothCores) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<RealCurve> curves = {
      {"mem_load3_randomize", "0xbf", 32768, 16384},
      {"mem_store3_randomize", "0xc0", 32768, 16384},
      {"mem_load6_page_randomize", "0xc1", 160, 128},
      {"mem_load3_randomize", "0x0b", 12582912, 4194304},
      {"mem_call7_dense_randomize", "0xdb", 3072, 2048},
      {"mem_load6_page_randomize", "0xbf", 0, 0},
      // The same structures, seen by other curves. Some of these sizes lie between two points.
      {"mem_load3_randomize", "0xa3", 32768, 16384},
      {"mem_load3_randomize", "0xc1", 655360, 524288},
      {"mem_store3_randomize", "0xc1", 655360, 524288},
      {"mem_store3_randomize", "0x0b", 12582912, 4194304},
      {"mem_load6_page_regular", "0xc1", 160, 128},
      {"mem_call7_dense_regular", "0xdb", 3072, 2048},
      {"mem_load_randomize", "0xbf", 32768, 16384},
      {"mem_load3_randomize", "0x95", 0, 0},
      {"mem_load3_randomize", "0xcb", 0, 0},
      {"mem_load6_page_regular", "0xbf", 0, 0},
      {"mem_call7_dense_randomize", "0x8e", 0, 0},
  };
  const EventTable table(find_chip("m1"));
  const RecordingFile file = read_recording(m1_pmu_test_recording());
  ASSERT_EQ(file.parts.size(), 2);
  for (const Recording& part : file.parts) {
    for (const RealCurve& curve : curves) {
      SCOPED_TRACE(part.source.core + " " + curve.prefix + " " + curve.event);
      const ScanResult scan =
          analyze_named_scan(part, curve.prefix, table, {table.resolve(curve.event)});
      const double size = part.source.core == "firestorm" ? curve.firestorm : curve.icestorm;
      EXPECT_FALSE(scan.any_failure());
      EXPECT_EQ(scan.knees.size(), size == 0 ? 0 : 1);
      for (const Knee& knee : scan.knees) EXPECT_NEAR(knee.at, size, 0.15 * size);
    }
  }
}

}  // namespace
}  // namespace m1pmu

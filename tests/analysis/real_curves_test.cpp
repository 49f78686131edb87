#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <map>

#include "analysis/curves/probe_result.h"
#include "base/text.h"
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
      // On Firestorm the runs of these points fall into two modes.
      {"mem_load6_page_regular", "0x0b", 3072, 1024},
      {"mem_load6_page_regular", "0x08", 3072, 1024},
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
          analyze_named_scan(part, curve.prefix, table, {.events = {table.resolve(curve.event)}});
      const double size = part.source.core == "firestorm" ? curve.firestorm : curve.icestorm;
      EXPECT_FALSE(scan.any_failure());
      EXPECT_EQ(scan.knees.size(), size == 0 ? 0 : 1);
      for (const Knee& knee : scan.knees) EXPECT_NEAR(knee.at, size, 0.15 * size);
    }
  }
}

TEST(RealCurves, RunsInTwoModesAreReportedAndLeaveTheKneeExact) {
  SKIP_WITHOUT_CORPUS();
  const EventTable table(find_chip("m1"));
  const Event event = table.resolve("0x0b");
  const RecordingFile file = read_recording(m1_pmu_test_recording());
  for (const Recording& part : file.parts) {
    if (part.source.core != "firestorm") continue;
    const ScanResult scan =
        analyze_named_scan(part, "mem_load6_page_regular", table, {.events = {event}});
    ASSERT_EQ(scan.knees.size(), 1);
    EXPECT_EQ(scan.knees[0].at, 3072);
    EXPECT_EQ(scan.knees[0].interval.low, 3072);
    EXPECT_EQ(scan.runs_disagree_at, (std::vector<std::int64_t>{1024, 2048}));
  }
}

struct DenseCurve {
  std::string file;
  std::string pattern;  // empty if the file has one curve
  double knee;
};

// Some columns of jiegec's cycles against size, each taken for one run.
ScanResult dense_scan(const DenseCurve& curve, const std::vector<std::string>& runs, double last) {
  constexpr double kRepetitions = 100;  // the files have two decimals
  std::ifstream file(corpus_folder().value_or("") / "more" / curve.file);
  std::string header;
  std::getline(file, header);
  const auto columns = split(header, ',');
  Entry entry{ScanEntry{}};
  for (std::string line; std::getline(file, line);) {
    const auto cells = split(line, ',');
    std::map<std::string, std::string> row;
    for (std::size_t i = 0; i < cells.size(); ++i) row.emplace(trim(columns.at(i)), cells[i]);
    if (row["pattern"] != curve.pattern || std::stod(row["size"]) > last) continue;
    Measurement& point = entry.measurements.emplace_back();
    point.at = std::stoll(row["size"]);
    point.repetitions = kRepetitions;
    for (const std::string& run : runs) {
      point.counts.cycles.push_back(std::llround(std::stod(row[run]) * kRepetitions));
    }
  }
  return analyze_scan(entry, EventTable(find_chip("m1")), Source{.backend = "import"});
}

TEST(RealCurves, TheMainKneeOfEachDenseCurveIsWithinOneOfThePublishedSize) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<DenseCurve> curves = {
      {"lsu.csv", "0", 130}, {"lsu.csv", "1", 325}, {"lsu.csv", "2", 107}, {"lsu.csv", "3", 325},
      {"lsu.csv", "4", 130}, {"lsu.csv", "5", 188}, {"lsu.csv", "6", 107}, {"lsu.csv", "7", 118},
      {"ras.csv", "", 50},   {"btb.csv", "", 1024},
  };
  for (const DenseCurve& curve : curves) {
    SCOPED_TRACE(curve.file + " " + curve.pattern);
    const auto knee_of = [&](const std::vector<std::string>& runs, double last = 1e9) {
      return static_cast<double>(dense_scan(curve, runs, last).main_knee().value_or(Knee{}).at);
    };
    EXPECT_NEAR(knee_of({"min"}), curve.knee, 1);
    // Runs as far apart as these blur a small step, and the knee's interval must say so.
    const Knee blurred = dense_scan(curve, {"min", "avg", "max"}, 1e9).main_knee().value_or(Knee{});
    EXPECT_LE(blurred.interval.low, curve.knee + 1);
    EXPECT_GE(blurred.interval.high, curve.knee - (curve.file == "ras.csv" ? 3 : 1));
    // A range that ends soon after the step leaves the slope before it as the greater climb.
    if (curve.file == "lsu.csv") {
      EXPECT_NEAR(knee_of({"min"}, curve.knee + 4), curve.knee, 1);
    }
    // Half of the return stack's averages are spikes, from 33 on.
    EXPECT_NEAR(knee_of({"avg"}), curve.knee, curve.file == "ras.csv" ? 3 : 1);
  }
}

TEST(RealCurves, TheTargetBufferIsReadAtItsFirstKnee) {
  SKIP_WITHOUT_CORPUS();
  const ScanResult scan = dense_scan({"btb.csv", "", 1024}, {"min"}, 1e9);
  EXPECT_NEAR(read_probe(*find_structure("btb-size"), scan).value.value_or(0), 1024, 1);
}

}  // namespace
}  // namespace m1pmu

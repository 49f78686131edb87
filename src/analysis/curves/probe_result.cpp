#include "analysis/curves/probe_result.h"

#include <algorithm>

#include "analysis/rates/statistics.h"
#include "analysis/rates/thresholds.h"

namespace m1pmu {
namespace {

// The middle half of the estimates may span this share of their median. If it spans more, the curve
// does not have the shape that the probe expects.
constexpr double kWidestProbeSpread = 0.1;
// Any two points lie on a line, so it takes a third to test the shape.
constexpr std::size_t kFewestProbePoints = 3;

std::optional<Knee> first_rise(const ScanResult& scan) {
  const auto knee =
      std::ranges::find_if(scan.knees, [](const Knee& each) { return each.after > each.before; });
  return knee == scan.knees.end() ? std::nullopt : std::optional(*knee);
}

ProbeResult result_of_knee(const std::optional<Knee>& knee) {
  if (!knee) return {.missing_since = "no knee"};
  return {.value = static_cast<double>(knee->at), .interval = knee->interval, .knee = knee};
}

// Each point estimates a level. Each two points estimate a slope, or the limit as N grows. The
// caller takes the median, which one stray point cannot move (Theil, 1950).
std::vector<double> probe_estimates(Readout readout, std::span<const CurvePoint> curve) {
  std::vector<double> estimates;
  for (std::size_t last = 0; last < curve.size(); ++last) {
    const auto n = static_cast<double>(curve[last].at);
    const double y = curve[last].rate.value;
    if (readout == Readout::Level) {
      estimates.push_back(y);
      continue;
    }
    for (const CurvePoint& earlier : curve.first(last)) {
      const auto earlier_n = static_cast<double>(earlier.at);
      const double slope = (y - earlier.rate.value) / (n - earlier_n);
      // For a limit, draw a line through both points against 1/N, and take its value at 1/N = 0.
      estimates.push_back(readout == Readout::Slope ? slope : y + slope * earlier_n);
    }
  }
  return estimates;
}

ProbeResult result_of_cycles(Readout readout, const ScanResult& scan) {
  const auto cycles = std::ranges::find_if(scan.curves, [](const ScanCurve& curve) {
    return curve.event.fixed_counter == kCycleCounter;
  });
  if (cycles == scan.curves.end() || cycles->points.size() < kFewestProbePoints)
    return {.missing_since = "too few points"};
  const std::vector<double> estimates = probe_estimates(readout, cycles->points);
  const double value = median(estimates);
  const Interval middle{quantile(estimates, 0.25), quantile(estimates, 0.75)};
  if (value < 1 || middle.width() > kWidestProbeSpread * value) return {.missing_since = "unclear"};
  return {.value = value, .interval = middle};
}

}  // namespace

ProbeResult read_probe(const Structure& structure, const ScanResult& scan) {
  if (scan.failure || scan.curves.empty()) return {.missing_since = "error"};
  if (structure.readout == Readout::MainKnee) return result_of_knee(scan.main_knee());
  if (structure.readout == Readout::FirstKnee) return result_of_knee(first_rise(scan));
  ProbeResult result = result_of_cycles(structure.readout, scan);
  if (!structure.depends_on_clock || scan.entry == nullptr) return result;
  if (const std::optional<ClockRate>& clock = scan.entry->tally.clock) {
    if (clock->highest_hz > kSteadyClockRatio * clock->lowest_hz)
      return {.missing_since = "clock moved"};
    result.clock_hz = clock->mean_hz;
  }
  return result;
}

}  // namespace m1pmu

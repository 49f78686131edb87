#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

// The thresholds that decide whether two readings agree. Rates are counts a repetition, and in a
// pair they are in units of its expected rate. Figures for real cores are from applecpu's readings.
namespace m1pmu {

// An event is silent below this rate. On real cores, interrupts and stray misses stay below it.
inline constexpr double kSilentShare = 0.05;
// An event is active from this rate up: it clearly responds to the code.
inline constexpr float kActiveRate = 0.25F;

// Small rates agree if they differ by no more than this. Real load/store events read a few percent
// off a whole number.
inline constexpr double kWholeTolerance = 0.07;
// Large rates agree if they differ by no more than this fraction, which is how far a busy event's
// median moves from one measurement to the next.
inline constexpr double kRelativeTolerance = 0.03;
// Replaces kRelativeTolerance where both counts scatter: two counters read in a single run, or an
// event against the cycles, which vary by 6% between runs on real cores.
inline constexpr double kRoughTolerance = 0.1;
// Two timings of an instruction agree within this fraction. The closest timings that really differ
// are further apart: 1/8 and 1/9 of a cycle, or ten cycles and eleven.
inline constexpr double kTimingTolerance = 0.07;

// How far from `rate` another may be and still agree with it.
template <std::floating_point Real>
constexpr Real tolerance_at(Real rate, double share = kRelativeTolerance) {
  return static_cast<Real>(std::max(kWholeTolerance, share * rate));
}

// One or two runs may both be spikes, so they support no verdict and say nothing of the scatter.
inline constexpr std::size_t kFewestRuns = 3;
// A rate from fewer than kFewestRuns runs may be off by this factor.
inline constexpr float kUnseenScatter = 3;

// Each id is read in separate runs, so even two ids of one event clearly differ now and then. They
// still count as the same event if that happens in at most this fraction of their active
// measurements.
inline constexpr double kStrayShare = 0.0005;
// They may also be too scattered to compare in this fraction of those measurements. Real front-end
// events have 2% of their samples far from the median.
inline constexpr double kDoubtfulShare = 0.02;
// An event that agrees with another in this fraction of their active measurements is a near copy,
// and may not be used to explain it. The fraction is well under the accuracy that a rule needs, so
// that "the other event plus a small correction" is never reported as a rule.
inline constexpr double kNearCopyShare = 0.9;

// The clock rate has moved if its highest reading is over this many times its lowest. A cluster
// steps between its top few rates as other cores wake, and those are closer than this.
inline constexpr double kSteadyClockRatio = 1.1;

}  // namespace m1pmu

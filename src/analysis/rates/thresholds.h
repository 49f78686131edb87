#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

// The thresholds that decide whether two readings agree. Rates are counts a repetition, and in a
// pair they are in units of its expected rate. Figures for real cores are from applecpu's readings.
namespace m1pmu {

// A lower rate is silent. Interrupts and stray misses stay below it on real cores.
inline constexpr double kSilentShare = 0.05;
// From this rate up, an event clearly responds to the code: it counts every fourth repetition.
inline constexpr float kActiveRate = 0.25F;

// Small rates agree within this. Real load/store events read a few percent off a whole number.
inline constexpr double kWholeTolerance = 0.07;
// Large rates agree within this share, which is how far a busy event's median moves between runs.
inline constexpr double kRelativeTolerance = 0.03;
// The share that takes its place where two counts each have their own scatter: two counters on a
// single run, or an event and the cycles, which vary by 6% between runs on real cores.
inline constexpr double kRoughTolerance = 0.1;
// Two timings of an instruction agree within this share. The nearest that are truly different are
// 1/8 and 1/9 of a cycle, or ten cycles and eleven.
inline constexpr double kTimingTolerance = 0.07;

// How far from `rate` another may be and still agree with it.
template <std::floating_point Real>
constexpr Real tolerance_at(Real rate, double share = kRelativeTolerance) {
  return static_cast<Real>(std::max(kWholeTolerance, share * rate));
}

// One or two runs may both be spikes, so they support no verdict and say nothing of the scatter.
inline constexpr std::size_t kFewestRuns = 3;
// A rate from fewer runs than that may be off by this factor.
inline constexpr float kUnseenScatter = 3;

// Each id is read in runs of its own, so even one event clearly differs from itself now and then.
// Two events may be the same although they differ in this share of their active measurements.
inline constexpr double kStrayShare = 0.0005;
// They may also be too scattered to compare in this share. Real front-end events have 2% of their
// samples far from the median.
inline constexpr double kDoubtfulShare = 0.02;
// An event that agrees with another in this share of them is a near copy, and cannot explain it.
// This is well under the accuracy that a rule needs, so a copy with a small patch is no rule.
inline constexpr double kNearCopyShare = 0.9;

// A clock rate has moved if its highest reading is this many times its lowest. A cluster's top few
// rates, which it moves between as its other cores wake, are closer.
inline constexpr double kSteadyClockRatio = 1.1;

}  // namespace m1pmu

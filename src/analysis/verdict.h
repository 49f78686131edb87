#pragma once

#include <string_view>

#include "analysis/rate.h"

namespace m1pmu {

// In the order in which they are listed.
enum class Verdict { Hit, Only, More, Related, Timing, Noise, Unstable };

std::string_view to_string(Verdict verdict);

// Whether the verdict says that the event counts what the pair provokes.
constexpr bool is_provoked(Verdict verdict) { return verdict <= Verdict::More; }
// Whether it says that the pair changes the event, and not just by changing how long the code runs.
constexpr bool is_moved(Verdict verdict) { return verdict <= Verdict::Related; }

// As shares of the expected rate.
inline constexpr double kSilentShare = 0.05;
inline constexpr double kWholeTolerance = 0.07;

bool is_silent(double rate, double expect);
// Whether two rates are too close for their difference to mean anything.
bool are_alike(double a, double b, double expect);

// Real less fake. The interval holds every difference between the two sides' intervals.
Rate difference(const Rate& real, const Rate& fake);

// Whose doing it is when the runs of one side differ widely.
enum class ScatterCause {
  Code,      // steady work reads steadily on this machine, so the rate itself varies
  Readings,  // it does not, so a steady rate may be hidden in the scatter
};

// What the rates alone say of an event that is not silent on both sides: never Timing.
Verdict judge_rates(const Rate& real, const Rate& fake, double expect,
                    ScatterCause cause = ScatterCause::Readings);
// Whether rates elsewhere in the two intervals would get another verdict.
bool is_borderline(const Rate& real, const Rate& fake, double expect);

}  // namespace m1pmu

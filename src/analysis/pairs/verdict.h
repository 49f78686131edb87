#pragma once

#include <string_view>

#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"

namespace m1pmu {

// In the order in which they are listed.
enum class Verdict { Hit, Only, More, Related, Timing, Noise, Unstable };

std::string_view to_string(Verdict verdict);

// Whether the verdict says that the event counts what the pair provokes.
constexpr bool is_provoked(Verdict verdict) { return verdict <= Verdict::More; }
// Whether it says that the pair changes the event, and not just by changing how long the code runs.
constexpr bool is_moved(Verdict verdict) { return verdict <= Verdict::Related; }

bool is_silent(double rate, double expect);
// Whether two rates are too close for their difference to mean anything.
bool are_alike(double a, double b, double expect);

// Real less fake. The interval holds every difference between the two sides' intervals.
Rate difference(const Rate& real, const Rate& fake);

// How much the machine scatters the counts of steady work, as the controls show.
enum class MachineNoise {
  Low,      // so scatter comes from the code: the rate itself varies
  High,     // so scatter may hide a steady rate, and only a narrow interval can be trusted
  TooHigh,  // most runs are off, so the median is too
};

// What the rates alone say of an event that is not silent on both sides: never Timing.
Verdict judge_rates(const Rate& real, const Rate& fake, double expect, MachineNoise noise);
// Whether rates elsewhere in the two intervals would get another verdict.
bool is_borderline(const Rate& real, const Rate& fake, double expect);

}  // namespace m1pmu

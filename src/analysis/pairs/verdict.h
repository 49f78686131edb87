#pragma once

#include <string_view>

#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"

namespace m1pmu {

// What a pair shows of an event, in the order in which verdicts are printed. "Silent" means under
// 5% of the pair's expected rate, and a "whole multiple" is 1 to 16 times that rate, give or take
// 7% of it. No verdict depends on an event's id or name, apart from cycles and instructions.
// - Hit: silent in the fake side, and a whole multiple in the real side.
// - Only: silent in the fake side, and clearly some other rate in the real side.
// - More: it counts in both, and a whole multiple more in the real side.
// - Related: the sides clearly differ in some other way.
// - Timing: the sides differ, but the event follows how long the code ran.
// - Noise: it counts alike in both.
// - Unstable: its intervals allow more than one of these.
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
  Low,      // any scatter comes from the code, whose rate really varies
  High,     // scatter may hide a steady rate, so only narrow intervals are trusted
  TooHigh,  // most runs are disturbed, so even the median is wrong
};

// The verdict from the two rates alone, for an event that is not silent on both sides. It is never
// Timing, which needs the controls.
Verdict judge_rates(const Rate& real, const Rate& fake, double expect, MachineNoise noise);
// Whether rates elsewhere in the two intervals would get another verdict.
bool is_borderline(const Rate& real, const Rate& fake, double expect);

}  // namespace m1pmu

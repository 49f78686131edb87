#include "analysis/pairs/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace m1pmu {
namespace {

constexpr double kLargestMultiple = 16;
// Rates that differ by more than this share are not alike, however wide their intervals are.
constexpr double kWidestShare = 0.5;

// Whether a rate is a whole multiple of the expected rate.
enum class Wholeness { Whole, Other, Undecided };

// How far an estimate, and the ends of its interval, lie from the nearest whole multiple, in units
// of the expected rate.
struct Offsets {
  double value;
  double low;
  double high;

  Offsets(const Rate& rate, double expect) {
    const double multiple = std::clamp(std::round(rate.value / expect), 1.0, kLargestMultiple);
    value = rate.value / expect - multiple;
    low = rate.interval.low / expect - multiple;
    high = rate.interval.high / expect - multiple;
  }

  bool interval_within(double tolerance) const { return low >= -tolerance && high <= tolerance; }
  bool interval_meets(double tolerance) const { return low <= tolerance && high >= -tolerance; }
};

Wholeness wholeness_of(const Rate& rate, double expect) {
  constexpr double kMargin = kWholeTolerance / 2;
  constexpr double kFewMultiples = 4.5;
  const Offsets off(rate, expect);
  if (std::abs(off.value) <= kWholeTolerance) {
    // The estimate is near a whole multiple. Accept it if its interval is narrow, or lies within
    // the tolerance. For multiples up to 4 the interval may overshoot by half of the tolerance.
    // Larger ones get no margin, because stall counts land near some large multiple by chance.
    const bool sharp = off.high - off.low <= kWholeTolerance;
    const double reach = kWholeTolerance + (rate.value < kFewMultiples * expect ? kMargin : 0);
    return sharp || off.interval_within(reach) ? Wholeness::Whole : Wholeness::Undecided;
  }
  const bool may_be_whole = std::abs(off.value) <= kWholeTolerance + kMargin &&
                            off.interval_meets(kWholeTolerance - kMargin);
  return may_be_whole ? Wholeness::Undecided : Wholeness::Other;
}

Verdict judge_against_silence(const Rate& real, const Rate& fake, double expect) {
  // The fake side's whole interval must be silent. It may reach twice the silent level if the
  // estimate itself is under half of that level.
  const bool well_below = is_silent(2 * fake.value, expect);
  if (!is_silent(fake.interval.high / (well_below ? 2 : 1), expect)) return Verdict::Unstable;
  const Wholeness wholeness = wholeness_of(real, expect);
  if (wholeness == Wholeness::Whole) return Verdict::Hit;
  // A 95% interval misses the true rate one time in twenty, but hardly ever by its own width. So
  // the rate is surely not whole if every whole multiple is that far from the interval.
  const Offsets off(real, expect);
  const bool clear_of_whole = !off.interval_meets(std::max(kWholeTolerance, off.high - off.low));
  // A very wide interval means that the event itself varies, as speculative misses do on real
  // cores. The noise of a quiet machine is far smaller.
  const bool varies = real.interval.width() > 2 * kWholeTolerance * std::max(real.value, expect);
  const bool counts = !is_silent(real.interval.low, expect);
  return counts && (clear_of_whole || varies) ? Verdict::Only : Verdict::Unstable;
}

Verdict judge_on_quiet_machine(const Rate& real, const Rate& fake, double expect) {
  const Rate delta = difference(real, fake);
  const bool apart = delta.interval.low > 0 || delta.interval.high < 0;
  if (are_alike(real.value, fake.value, expect) || !apart) {
    // Say Noise only if the scatter could hide neither one extra event nor a silent side.
    const double reach = std::max(-delta.interval.low, delta.interval.high);
    const bool close = is_silent(std::abs(delta.value), expect) ||
                       std::abs(delta.value) < kWidestShare * std::min(real.value, fake.value);
    return close && reach < expect / 2 ? Verdict::Noise : Verdict::Unstable;
  }
  if (is_silent(fake.value, expect)) return judge_against_silence(real, fake, expect);

  const Wholeness wholeness = wholeness_of(delta, expect);
  const bool may_be_silent = is_silent(fake.interval.low, expect) && delta.value > 0;
  if (may_be_silent || wholeness == Wholeness::Undecided) return Verdict::Unstable;
  if (wholeness == Wholeness::Whole) return Verdict::More;
  return delta.interval.width() <= std::abs(delta.value) ? Verdict::Related : Verdict::Unstable;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 7> kNames = {"hit",    "only",  "more",    "related",
                                                      "timing", "noise", "unstable"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool is_silent(double rate, double expect) { return rate < kSilentShare * expect; }

bool are_alike(double a, double b, double expect) {
  const double gap = std::abs(a - b);
  // A gap of half the expected rate is a real difference, even between two very large rates.
  return is_silent(gap, expect) || (gap < kRelativeTolerance * std::max(a, b) && gap < expect / 2);
}

Rate difference(const Rate& real, const Rate& fake) {
  return {real.value - fake.value,
          {real.interval.low - fake.interval.high, real.interval.high - fake.interval.low}};
}

Verdict judge_rates(const Rate& real, const Rate& fake, double expect, MachineNoise noise) {
  if (noise == MachineNoise::TooHigh) return Verdict::Unstable;
  const Verdict verdict = judge_on_quiet_machine(real, fake, expect);
  if (noise == MachineNoise::Low || !is_provoked(verdict)) return verdict;
  const Rate delta = difference(real, fake);
  const bool narrow = delta.interval.width() <= kWholeTolerance * std::min(expect, delta.value);
  return narrow ? verdict : Verdict::Unstable;
}

bool is_borderline(const Rate& real, const Rate& fake, double expect) {
  const auto judge_at = [&](double real_rate, double fake_rate) {
    return judge_on_quiet_machine({real_rate, {real_rate, real_rate}},
                                  {fake_rate, {fake_rate, fake_rate}}, expect);
  };
  const Verdict verdict = judge_at(real.value, fake.value);
  const bool whole = verdict == Verdict::Hit || verdict == Verdict::More;
  if (!whole && Offsets(difference(real, fake), expect).interval_meets(kWholeTolerance))
    return true;
  return judge_at(real.interval.low, fake.interval.high) != verdict ||
         judge_at(real.interval.high, fake.interval.low) != verdict;
}

}  // namespace m1pmu

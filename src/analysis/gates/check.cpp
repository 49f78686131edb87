#include "analysis/gates/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/rates/hodges_lehmann.h"
#include "analysis/rates/thresholds.h"
#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// The chance of a false failure. It is low because a project runs many checks on every commit.
constexpr double kRiskForACheck = 0.001;
// Interrupts add a few counts to a long run.
constexpr double kRetiredDrift = 0.0005;
constexpr double kRoundingShare = 1e-12;

// The Mann-Whitney interval of the rise. With too few runs for that confidence, it is the whole
// range of the differences between the two sides' runs.
Interval interval_of_rise(const GatedRuns& before, const GatedRuns& after) {
  if (const auto interval = hodges_lehmann(before.runs, after.runs, kRiskForACheck).interval) {
    return *interval;
  }
  const auto [least_before, most_before] = std::ranges::minmax(before.runs);
  const auto [least_after, most_after] = std::ranges::minmax(after.runs);
  return {least_after - most_before, most_after - least_before};
}

std::string out_of_reach_text(const GateLimit& limit, double before) {
  return fmt::format("it is {:.1f}% of its whole already, so it cannot rise by over {:g}%",
                     100 * before, 100 * limit.rise);
}

}  // namespace

std::string_view to_string(GateVerdict verdict) {
  constexpr std::array<std::string_view, 4> kNames = {"pass", "undecided", "error", "fail"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool counts_retired_instructions(std::string_view event) {
  return event.starts_with("INST_") || event == "instructions" || event == "branches" ||
         event == "branch-instructions";
}

double usual_drift(std::string_view event) {
  return counts_retired_instructions(event) ? kRetiredDrift : kRelativeTolerance;
}

std::optional<double> GateCheck::change() const {
  if (!before || !after) return std::nullopt;
  if (*before == *after) return 0;
  return *before > 0 ? std::optional(*after / *before - 1) : std::nullopt;
}

GateCheck check_limit(const GateLimit& limit, const std::optional<GatedRuns>& before,
                      const std::optional<GatedRuns>& after, const Allowance& allowance) {
  GateCheck check{limit, GateVerdict::Error};
  if (before) check.before = before->value;
  if (after) check.after = after->value;
  if (!before || !after) {
    check.trouble = after ? "it has no value to compare with" : "it has no value";
    check.trouble += ", as it was not counted throughout or is a share of nothing";
    return check;
  }
  if (is_out_of_reach(limit, before->value)) {
    check.trouble = out_of_reach_text(limit, before->value);
    return check;
  }
  const double rise = after->value - before->value;
  if (!allowance.exact) check.rise = interval_of_rise(*before, *after);
  const double allowed = (limit.rise + kRoundingShare) * before->value;
  const double explained = std::max({allowed, allowance.drift * before->value, allowance.stray});
  const double sure_rise = check.rise ? std::min(rise, check.rise->low) : rise;
  check.verdict = sure_rise > explained ? GateVerdict::Fail
                  : rise > allowed      ? GateVerdict::Undecided
                                        : GateVerdict::Pass;
  check.wants_more_runs = check.verdict == GateVerdict::Undecided && rise > explained;
  return check;
}

std::optional<GateVerdict> worst_verdict(const std::vector<GateCheck>& checks) {
  std::optional<GateVerdict> worst;
  for (const GateCheck& check : checks) worst = std::max(worst, check.verdict);
  return worst;
}

void require_usable_baseline(const GateLimit& limit, const std::optional<GatedRuns>& before,
                             std::size_t fewest_runs, const std::string& owner,
                             const std::string& file) {
  std::string trouble;
  if (!before) {
    trouble = fmt::format(
        "it was not counted, or has no value. Record the baseline again with -e {}", limit.name);
  } else if (before->runs.size() < fewest_runs) {
    trouble = fmt::format("it needs {} runs a side, and the baseline has {}. Record it again",
                          fewest_runs, before->runs.size());
  } else if (is_out_of_reach(limit, before->value)) {
    trouble = out_of_reach_text(limit, before->value) + ". Lower the limit, or gate on cycles";
  } else {
    return;
  }
  throw Error(ErrorKind::Usage,
              fmt::format("--fail-above could never fail on {} of {}: {}", limit.name, quote(owner),
                          trouble),
              file);
}

}  // namespace m1pmu

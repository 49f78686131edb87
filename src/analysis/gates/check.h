#pragma once

// The rule by which both `measure` and `stat` check a count against its limit of --fail-above.

#include <optional>
#include <string>
#include <vector>

#include "analysis/gates/limits.h"
#include "analysis/rates/statistics.h"

namespace m1pmu {

// With fewer runs a side, no difference is significant, however large.
inline constexpr std::size_t kFewestRunsToJudge = 5;

// From the best to the worst.
enum class GateVerdict {
  Pass,
  Undecided,  // the rise is over the limit, but scatter or drift could explain it
  Error,      // the two sides could not be compared, which must not pass
  Fail,
};
std::string_view to_string(GateVerdict verdict);

// One side of a check.
struct GatedRuns {
  double value = 0;          // the figure that the result shows
  std::vector<double> runs;  // never empty
};

// How far a count may rise with no change in the code, beyond what the scatter of its runs shows.
struct Allowance {
  bool exact = false;  // the runs repeat exactly, so the medians are compared with no interval
  double drift = 0;    // as a fraction of the baseline
  double stray = 0;    // stray events, as an absolute amount in the count's own unit
};

// Such a count follows from the code and its input, and not from the machine's state.
bool counts_retired_instructions(std::string_view event);
// The fraction by which an event's median can move between two sessions on a real core. The
// baseline's runs did not alternate with the new ones, so their scatter does not show this.
double usual_drift(std::string_view event);

struct GateCheck {
  GateLimit limit;
  std::optional<GateVerdict> verdict;  // nothing if the two are only shown side by side
  std::optional<double> before;
  std::optional<double> after;
  std::optional<Interval> rise;  // confidence interval of `after - before`; nothing if exact
  bool wants_more_runs = false;  // more runs could turn Undecided into Fail
  std::string trouble;           // why the verdict is Error

  // 0.05 for 5% more; nothing for a rise from zero.
  std::optional<double> change() const;
};

// The check fails if the whole 99.9% confidence interval of the rise is above both the limit and
// the allowance. It is undecided if only the estimate is over the limit.
GateCheck check_limit(const GateLimit& limit, const std::optional<GatedRuns>& before,
                      const std::optional<GatedRuns>& after, const Allowance& allowance);

// Nothing if none has a verdict.
std::optional<GateVerdict> worst_verdict(const std::vector<GateCheck>& checks);

// Throws Usage, naming `file`, if no rise from this baseline could ever fail the check. `owner` is
// the name of the result, for the message.
void require_usable_baseline(const GateLimit& limit, const std::optional<GatedRuns>& before,
                             std::size_t fewest_runs, const std::string& owner,
                             const std::string& file);

}  // namespace m1pmu

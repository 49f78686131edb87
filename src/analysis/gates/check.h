#pragma once

// The one rule by which `measure` and `stat` hold a count against its limit.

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
  Undecided,  // the estimate is over the limit, and the runs leave that in doubt
  Error,      // the two sides could not be compared, which must not pass
  Fail,
};
std::string_view to_string(GateVerdict verdict);

// One side of a check.
struct GatedRuns {
  double value = 0;          // as it is reported
  std::vector<double> runs;  // never empty
};

// How far a count may rise with no change in the code, beyond what the scatter of its runs shows.
struct Allowance {
  bool exact = false;  // the runs repeat exactly, so even their scatter is the code's own
  double drift = 0;    // as a share of the baseline
  double stray = 0;    // in the count's own unit
};

// Such a count follows from the code and its input, and not from the machine's state.
bool counts_retired_instructions(std::string_view event);
// The drift between two occasions on a real core.
double usual_drift(std::string_view event);

struct GateCheck {
  GateLimit limit;
  std::optional<GateVerdict> verdict;  // nothing if the two are only shown side by side
  std::optional<double> before;
  std::optional<double> after;
  std::optional<Interval> rise;  // holds the true `after - before`; nothing if that is exact
  bool wants_more_runs = false;  // they could turn it into a failure
  std::string trouble;           // with an Error

  // 0.05 for 5% more; nothing for a rise from zero.
  std::optional<double> change() const;
};

// It fails if the count has surely risen by more than the limit, and more than the allowance.
GateCheck check_limit(const GateLimit& limit, const std::optional<GatedRuns>& before,
                      const std::optional<GatedRuns>& after, const Allowance& allowance);

// Nothing if none has a verdict.
std::optional<GateVerdict> worst_verdict(const std::vector<GateCheck>& checks);

// Throws Usage, naming `file`, unless a rise from this baseline of `owner` could fail.
void require_usable_baseline(const GateLimit& limit, const std::optional<GatedRuns>& before,
                             std::size_t fewest_runs, const std::string& owner,
                             const std::string& file);

}  // namespace m1pmu

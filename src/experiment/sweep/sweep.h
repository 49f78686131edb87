#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/pairs/timing.h"
#include "experiment/runner/batch.h"
#include "experiment/sweep/id_survey.h"
#include "recording/id_set.h"

namespace m1pmu {

// The ids of a list of events, which may hold ranges such as 0x80-0x9f. Throws Usage.
IdSet resolve_ids(const EventTable& table, std::string_view list);

// A sweep in progress. Its timing controls run once, at the start, and any number of pairs can then
// be added. A control does the same work quickly on one side and slowly on the other, so an event
// that differs between its sides follows time and not work. The user's pairs are never used as
// controls, so that a result does not depend on the rest of the batch.
class Sweep {
 public:
  // Adds the timing controls to the batch, after a survey of the ids if the selectors have over 8
  // bits. `only` narrows the sweep to some ids, and then there is no survey. Throws Usage if a
  // resumed recording was narrowed to other ids.
  Sweep(const RunContext& context, const std::optional<IdSet>& only, Batch& batch);

  // Sweeps pairs that find_snippets() read or the caller generated. A name that an earlier pair had
  // gets a suffix. `metrics` are recorded, to be shown for each side. Returns the pairs' entries,
  // which stay valid until the batch runs again.
  std::span<const Entry> add(std::vector<FoundSnippet> pairs,
                             const std::vector<std::string>& metrics = {});

  // What the controls showed, for analyze_pair().
  const Timing& timing() const { return timing_; }

 private:
  const RunContext& context_;
  Batch& batch_;
  Candidates candidates_;
  Timing timing_;
  std::map<std::string, int> name_uses_;
};

// A whole sweep of pairs that are all known at the start.
inline void run_sweep(const RunContext& context, const std::optional<IdSet>& only,
                      const std::vector<FoundSnippet>& pairs, Batch& batch,
                      const std::vector<std::string>& metrics = {}) {
  Sweep(context, only, batch).add(pairs, metrics);
}

}  // namespace m1pmu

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

// A sweep under way. Its controls run once, and it then takes pairs as often as they come.
class Sweep {
 public:
  // Adds to the batch a survey of ids, if the selectors are wide, and the controls. `only` narrows
  // the sweep to some ids. Throws Usage if a resumed recording was narrowed to other ids.
  Sweep(const RunContext& context, const std::optional<IdSet>& only, Batch& batch);

  // Sweeps pairs, which find_snippets() read or the caller generated. A name that an earlier pair
  // had gets a suffix. Returns their entries, which are valid until the batch runs again.
  // Each side is to be shown with `metrics`.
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

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "experiment/batch.h"
#include "recording/id_set.h"

namespace m1pmu {

// The ids of a list of events, which may hold ranges such as 0x80-0x9f. Throws Usage.
IdSet resolve_ids(const EventTable& table, std::string_view list);

// Adds to the batch a survey if the selectors are wide, the controls, and then the pairs. `only`
// narrows all of it to some ids. Throws Usage if a resumed recording was narrowed otherwise.
void run_sweep(const Lab& lab, const std::optional<IdSet>& only,
               const std::vector<FoundSnippet>& pairs, Batch& batch);

}  // namespace m1pmu

// Names a recording's event ids from that recording's own counts.
#pragma once

#include <vector>

#include "analysis/identify/identify.h"
#include "analysis/overview/catalogue.h"

namespace m1pmu {

// Whether the recording has both timing controls and instruction forms, as one made by `map` does.
bool is_map(const Recording& recording);

// For a map's recording, adds to `table` the names that its counts give. Any other adds none.
void add_names_of_map(const Recording& recording, EventTable& table);

// Linux's driver needs an id for each fixed counter's event, but several ids can count every cycle.
// Where `table` has none, this names the candidate that follows the fixed counter most closely.
void name_fixed_candidates(std::vector<CatalogueEntry>& catalogue, const EventTable& table,
                           const Identification& found, const Recording& recording);

}  // namespace m1pmu

#pragma once

#include "experiment/rig.h"

namespace m1pmu {

// The ids that a sweep tries for each pair.
struct Candidates {
  IdSet screened;  // on every counter
  IdSet glanced;   // on one counter each, and on every counter if they count there
};

// Every id that the chip's selectors can hold.
IdSet all_ids(const Chip& chip);

// Finds the ids that count anything while the snippet runs. Ids come in pages that share a high
// byte, so it glances at all ids for the live pages, and screens only those.
void survey_ids(const Lab& lab, const Snippet& snippet, Entry& entry);

// The ids that a survey saw count or that have a name, and the rest of their pages to glance at.
Candidates surveyed_candidates(const Entry& survey, const EventTable& table);

}  // namespace m1pmu

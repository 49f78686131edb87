#pragma once

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// The ids that a sweep tries for each pair.
struct Candidates {
  IdSet screened;  // tried on every counter
  IdSet glanced;   // tried on one counter each, and screened only if they count there
};

// Every id that the chip's selectors can hold.
IdSet all_ids(const Chip& chip);

// Finds the ids that count anything while the survey's snippet runs, by trying each on every
// counter. It is for 16-bit selectors, whose ids are too many to screen for every pair. The
// snippet's real side is short, and runs for every id. Its fake side is longer and provokes rarer
// events. It runs only for the silent ids that share their high byte with a live or named id.
void survey_ids(const RunContext& context, const Snippet& snippet, Entry& entry);

// The ids to screen are those that counted in the survey or have a name. The other ids with the
// same high bytes are glanced at, to find events that the survey did not provoke. So an unnamed
// event that the survey does not provoke is missed if no id with its high byte counts, or if it
// cannot count on the one counter that is tried.
Candidates surveyed_candidates(const Entry& survey, const EventTable& table);

}  // namespace m1pmu

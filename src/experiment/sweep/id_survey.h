#pragma once

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// The ids that a sweep tries for each pair.
struct Candidates {
  IdSet screened;  // on every counter
  IdSet glanced;   // on one counter each, and on every counter if they count there
};

// Every id that the chip's selectors can hold.
IdSet all_ids(const Chip& chip);

// Finds the ids that count anything while the snippet runs, by trying each on every counter. Its
// real side is short, and runs for every id. Its fake side provokes more, and runs for the silent
// ids of the pages that are live.
void survey_ids(const RunContext& context, const Snippet& snippet, Entry& entry);

// The ids that a survey saw count or that have a name. Ids come in pages that share a high byte,
// and the rest of their pages are glanced at, for events that the survey did not provoke.
Candidates surveyed_candidates(const Entry& survey, const EventTable& table);

}  // namespace m1pmu

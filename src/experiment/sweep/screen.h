#pragma once

#include <span>
#include <vector>

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// Takes one run with the id selected on every counter, since no single counter can count every id.
// If the backend picks the counter itself, the id is selected once. The id is added to
// Counts::swept, and gets a series for each counter once any of them has read more than zero.
void screen_id(SnippetRunner& runner, Variant variant, EventId id, Counts& counts);

// A cheaper test than screen_id(): it tries each id on only one counter, several ids to a run.
// Returns those that read more than zero.
std::vector<EventId> glance_at_ids(SnippetRunner& runner, Variant variant,
                                   std::span<const EventId> ids);

// Drops the series that are all zero and have fewer than `keep` samples.
void drop_zero_series(Counts& counts, std::size_t keep);

}  // namespace m1pmu

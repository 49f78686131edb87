#pragma once

#include <span>
#include <vector>

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// One run with an id on every counter, since no one counter takes them all. Where the backend
// picks the counter, it is on that one. The id joins Counts::swept, and gets a series for each
// counter once any of them has read more than zero.
void screen_id(SnippetRunner& runner, Variant variant, EventId id, Counts& counts);

// A cheaper look at many ids, with each on one counter only: the ids that read more than zero.
std::vector<EventId> glance_at_ids(SnippetRunner& runner, Variant variant,
                                   std::span<const EventId> ids);

// Drops the series that are all zero and have fewer than `keep` samples.
void drop_zero_series(Counts& counts, std::size_t keep);

}  // namespace m1pmu

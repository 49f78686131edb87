#pragma once

#include <vector>

#include "experiment/runner/batch.h"

namespace m1pmu {

// Adds to the batch a survey of every id, and gives those that counted in it or have a name.
// Throws Refused if the survey fails.
IdSet survey_live_ids(const RunContext& context, Batch& batch);

// The events of these ids, each with the counters on which the recording saw it count.
std::vector<Event> place_ids(const IdSet& ids, const EventTable& table, const Recording& recording);

}  // namespace m1pmu

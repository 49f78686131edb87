#pragma once

// The fields that many results share.

#include "analysis/rates/rate.h"
#include "chip/events.h"
#include "model/provenance.h"
#include "recording/recording.h"
#include "render/format/row.h"

namespace m1pmu {

// "id" and "name", each null if the event has none. Tables mark an inferred name with "?".
Row event_fields(const Event& event);
Cell id_cells(const std::vector<EventId>& ids);
// "interval" in JSON, and "low" and "high" in tables.
Row interval_fields(const Cell& low, const Cell& high);
Row interval_fields(const std::optional<Rate>& rate, std::size_t fewest_runs = kFewestForInterval);
// "value" and its interval.
Row rate_fields(const std::optional<Rate>& rate, std::size_t fewest_runs = kFewestForInterval);

// "simulated", "figures" and "taken_from".
Row provenance_fields(const Provenance& provenance);
Row source_row(const Source& source);
// "source" in JSON, and "backend", "chip" and "core" in tables.
Row source_fields(const Source& source);
// "a" and "b" in JSON, and "backend_a", "core_a" and so on in tables.
Row source_fields(const Source& a, const Source& b);
// "status", and "error" if it failed.
Row status_fields(const std::optional<Failure>& failure);
// "name", which tables call "snippet", and the status.
Row result_fields(const std::string& name, const std::optional<Failure>& failure);
// The source, and "results" as lines.
Row results_document(const Source& source, std::vector<Row> results);

}  // namespace m1pmu

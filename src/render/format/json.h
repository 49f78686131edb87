#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "analysis/rates/rate.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

using Json = nlohmann::ordered_json;

// Rounded for export, and null if absent or not finite.
Json json_number(std::optional<double> value);
Json json_interval(const Interval& interval);
// {"id", "name"}, each null where there is none.
Json json_event(const Event& event);
Json json_source(const Source& source);
Json json_failure(const Failure& failure);
// {"name", "status"}, and "error" if it failed.
Json json_result(const std::string& name, const std::optional<Failure>& failure);
// {"source", "results"}
Json json_results(const Source& source, Json results);

// The text of a document, with a final newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& document);

}  // namespace m1pmu

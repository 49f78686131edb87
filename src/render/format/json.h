#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "render/format/fields.h"

namespace m1pmu {

using Json = nlohmann::ordered_json;

// Numbers are rounded for export, and what was not measured is null.
Json json_of(const Cell& cell);
Json json_of(const Row& row);

// The text of a document, with a final newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& document);

// For JSON that is built by hand.
inline Json json_number(std::optional<double> value) { return json_of(Cell(value)); }
inline Json json_source(const Source& source) { return json_of(source_row(source)); }

}  // namespace m1pmu

#pragma once

#include <string>
#include <vector>

#include "analysis/explain.h"
#include "render/json.h"
#include "render/table.h"

namespace m1pmu {

Json json_explanation(const Explanation& explanation, const EventTable& table);

// With no event `asked`, the text is a line for each event; otherwise all the evidence on those.
std::string render_explanations(const Explanations& found, const std::vector<EventId>& asked,
                                const Source& source, const EventTable& table, Format format);

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/rules/explain.h"
#include "render/format/table.h"

namespace m1pmu {

// "prefetches (12), atomics (3) and 2 more": each class with its number of wrong measurements.
std::string exception_list(const std::vector<RuleException>& exceptions,
                           std::size_t most = SIZE_MAX);

Row explanation_row(const Explanation& one, const EventTable& table);

// With no event `asked`, the text is a line for each event; otherwise all the evidence on those.
std::string render_explanations(const Explanations& found, const std::vector<EventId>& asked,
                                const Source& source, const EventTable& table, Format format);

}  // namespace m1pmu

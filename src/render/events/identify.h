#pragma once

#include <span>
#include <string>

#include "analysis/identify/naming.h"
#include "render/format/table.h"

namespace m1pmu {

// `checks` are those of a known chip's table, and are empty for any other chip.
std::string render_identification(const Identification& found, std::span<const TableCheck> checks,
                                  const Source& source, Format format);

// How some ids fare in each check of the meaning called `name`.
std::string render_meaning_trials(const std::string& name, std::span<const MeaningTrial> trials,
                                  const Source& source, Format format);

}  // namespace m1pmu

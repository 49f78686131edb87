#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "model/provenance.h"
#include "render/atlas/atlas.h"
#include "render/format/table.h"

namespace m1pmu {

// What `map` found, on one screen or as JSON. `files` are those that it wrote.
std::string render_map_summary(const AtlasPart& found, const std::optional<Provenance>& model,
                               std::span<const std::filesystem::path> files,
                               std::span<const std::string> failed_steps, Format format);

}  // namespace m1pmu

#pragma once

#include <filesystem>
#include <vector>

#include "cli/common.h"
#include "render/atlas/atlas.h"

namespace m1pmu {

// Runs every analysis on parts that have their file, recording and table. The table is that
// of load_events(): inferred names are added here.
void analyze_atlas_parts(std::vector<AtlasPart>& parts, Console& console);

struct AtlasInputs {
  std::vector<std::filesystem::path> recordings;
  std::vector<std::filesystem::path> models;  // whatever load_model() takes
};

// Reads the inputs, analyses them, and writes the page. --chip, --core, --db
// and --force apply. The status is SomeFailed if a snippet had failed.
ExitStatus write_atlas(const AtlasInputs& inputs, const std::filesystem::path& page,
                       const CommonOptions& options, Console& console);

}  // namespace m1pmu

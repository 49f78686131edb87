#pragma once

#include <filesystem>
#include <optional>

#include "cli/common.h"
#include "render/plot.h"

namespace m1pmu {

struct PlotOptions {
  std::optional<std::filesystem::path> svg;
  Scale y_scale = Scale::Linear;
};

void add_plot_options(CLI::App& command, PlotOptions& options);  // --svg --log

// Throws Usage or Io if the file of --svg would be refused, so that no measuring is wasted.
void check_plot_file(const PlotOptions& plot, const CommonOptions& common);

}  // namespace m1pmu

#include "cli/plot_options.h"

namespace m1pmu {

void add_plot_options(CLI::App& command, PlotOptions& options) {
  command
      .add_option_function<std::string>(
          "--svg", [&options](const std::string& path) { options.svg = path; },
          "Draw the plots into this file too")
      ->type_name("FILE");
  command.add_flag_callback(
      "--log", [&options] { options.y_scale = Scale::Log; }, "Plot counts on a log scale");
}

void check_plot_file(const PlotOptions& plot, const CommonOptions& common) {
  if (!plot.svg) return;
  if (plot.svg == common.batch.output) {
    throw Error(ErrorKind::Usage, "--svg and -o name the same file; give each its own");
  }
  if (!common.batch.force) refuse_existing(*plot.svg);
  const std::filesystem::path folder = plot.svg->parent_path();
  std::error_code absent;
  if (!folder.empty() && !std::filesystem::is_directory(folder, absent)) {
    throw Error(ErrorKind::Io, "its folder does not exist", *plot.svg);
  }
}

}  // namespace m1pmu

#include "cli/show_results.h"

#include "cli/outputs.h"

namespace m1pmu {

void show_results(const Source& source, const Results& results, const EventTable& table,
                  const ResultsStyle& style, Console& console) {
  for (const std::string& warning : results.warnings) console.warning(warning);
  // A profile's text shows its warnings at the top. Inside JSON or CSV they would go unread, so
  // they are also printed on stderr.
  for (const ProfileResult& profile : results.profiles) {
    if (style.format == Format::Text) break;
    for (const std::string& warning : profile.warnings) console.warning(warning);
  }
  print_result(render_results(source, results, table, style));
}

void save_plots(const Source& source, const Results& results, const CommonOptions& common) {
  if (!common.svg) return;
  const std::vector<Plot> plots = results_plots(source, results, common.y_scale);
  if (plots.empty() && !results.profiles.empty()) {
    throw Error(ErrorKind::Usage,
                "--svg draws no profile; `m1pmu report` writes a page with its flame graph");
  }
  if (plots.empty() && !results.any_failure()) {
    throw Error(ErrorKind::Usage,
                "--svg draws scans, timelines, and several functions or a list of parameters, and "
                "there is none to draw");
  }
  if (!plots.empty()) write_file(*common.svg, plot_svg(plots), if_exists(common));
}

}  // namespace m1pmu

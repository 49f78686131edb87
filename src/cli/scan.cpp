#include "experiment/scan.h"

#include <algorithm>

#include "cli/common.h"
#include "cli/plot_options.h"
#include "render/data_sheet.h"
#include "render/scan.h"

namespace m1pmu {
namespace {

struct ScanArguments {
  CommonOptions common;
  PlotOptions plot;
  ScanOptions scan;
  std::vector<std::string> snippets;
};

ExitStatus run_scan(const ScanArguments& arguments) {
  const CommonOptions& common = arguments.common;
  ScanOptions options = arguments.scan;
  options.range = find_scan_range(common.parameters);
  const bool data_sheet = arguments.snippets.empty();
  if (data_sheet && (options.range || options.events)) {
    throw Error(ErrorKind::Usage,
                "name the snippet to scan; the data sheet has its own ranges and events");
  }
  const std::vector<FoundSnippet> snippets =
      data_sheet ? builtin_snippets(BuiltinKind::Probe) : find_snippets(arguments.snippets);
  check_plot_file(arguments.plot, common);

  for (const FoundSnippet& found : snippets)
    refuse_overwriting(found.source.file, arguments.plot.svg);
  Workbench bench(common, snippets, Workbench::Ranges::Allowed);
  check_scans(bench.lab, options, snippets);
  if (snippets.size() == 1) {
    options.progress = [&](std::size_t done, std::size_t total) {
      bench.console.progress(done, total, snippets.front().source.name);
    };
  }
  bench.batch.run(EntryKind::Scan, snippets, [&](const Snippet& snippet, Entry& entry) {
    scan_snippet(bench.lab, options, snippet, entry);
  });

  const Source& source = bench.batch.recording().source;
  std::vector<ScanResult> scans;
  for (const Entry& entry : bench.batch.recording().entries) {
    scans.push_back(analyze_scan(entry, bench.events));
  }
  const Scale scale = arguments.plot.y_scale;
  print_result(data_sheet ? render_data_sheet(source, scans, common.format)
                          : render_scans(source, scans, common.format, scale));
  const auto drawn = [](const ScanResult& scan) { return !scan.failure; };
  if (arguments.plot.svg && std::any_of(scans.begin(), scans.end(), drawn)) {
    write_file(*arguments.plot.svg, scans_svg(source, scans, scale), if_exists(common));
  }
  return bench.finish();
}

}  // namespace

Action setup_scan(CLI::App& command) {
  const auto arguments = std::make_shared<ScanArguments>();
  command
      .add_option("SNIPPET", arguments->snippets,
                  "Files, folders or built-ins (default: every probe, as a data sheet)")
      ->type_name("");
  add_events_option(command, arguments->scan.events,
                    "What to count; knees are of the first (default: the snippet's, else cycles)");
  command
      .add_option("--samples", arguments->scan.samples, "Runs at each point (default: 9; sim: 3)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  command.add_flag_callback(
      "--no-refine", [arguments] { arguments->scan.refine = false; },
      "Measure only the values of the range, and none between them");
  add_plot_options(command, arguments->plot);
  add_lab_options(command, arguments->common);
  command.get_option("--param")
      ->type_name("NAME=LO:HI:STEP")
      ->description("The range to scan, with a STEP such as 16 or x1.25; or NAME=VALUE");
  return [arguments] { return run_scan(*arguments); };
}

}  // namespace m1pmu

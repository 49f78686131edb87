#include "experiment/scan/scan.h"

#include "cli/code_options.h"
#include "cli/inline_options.h"
#include "cli/measuring.h"
#include "cli/show_results.h"
#include "render/results/data_sheet.h"

namespace m1pmu {
namespace {

struct ScanArguments {
  CommonOptions common;
  ScanOptions scan;
  std::vector<std::string> snippets;
  InlineOptions code;
};

ExitStatus run_scan(const ScanArguments& arguments) {
  const CommonOptions& common = arguments.common;
  ScanOptions options = arguments.scan;
  options.range = find_scan_range(common.parameters);
  const bool data_sheet = arguments.snippets.empty() && arguments.code.empty();
  options.sizes_only = data_sheet;
  const auto is_list = [](const std::string& text) { return text.find(',') != text.npos; };
  if (data_sheet && (options.range || options.events || common.code.per ||
                     std::ranges::any_of(common.parameters, is_list))) {
    throw Error(ErrorKind::Usage,
                "name the snippet to scan; the data sheet has its own ranges and events");
  }
  const std::vector<FoundSnippet> found =
      data_sheet ? builtin_snippets(BuiltinKind::Probe)
                 : arguments.code.after(find_snippets(arguments.snippets, arguments.common.code));

  MeasuringCommand measuring(common, found, MeasuringCommand::Ranges::Allowed);
  const std::vector<FoundSnippet>& snippets = measuring.snippets;
  if (common.show_code) return measuring.show_code([](Snippet& snippet) { snippet.fake.reset(); });
  check_scans(measuring.context, options, snippets);
  if (snippets.size() == 1) {
    options.progress = [&](std::size_t done, std::size_t total) {
      measuring.console.progress(done, total, snippets.front().source.name);
    };
  }
  measuring.batch.run(ScanEntry{}, snippets, [&](const Snippet& snippet, Entry& entry) {
    scan_snippet(measuring.context, options, snippet, entry);
  });

  const Recording& recording = measuring.batch.recording();
  const Results results = analyze_recording(recording, measuring.events);
  for (const std::string& warning : results.warnings) measuring.console.warning(warning);
  const ResultsStyle style{.format = common.format, .y_scale = common.y_scale};
  print_result(data_sheet ? render_data_sheet(recording.source, results.scans, common.format)
                          : render_results(recording.source, results, measuring.events, style));
  save_plots(recording.source, results, common);
  return measuring.finish();
}

}  // namespace

Action setup_scan(CLI::App& command) {
  const auto arguments = std::make_shared<ScanArguments>();
  command
      .add_option("SNIPPET", arguments->snippets,
                  "Files, folders or built-ins (default: every probe, as a data sheet)")
      ->type_name("");
  add_asm_options(command, arguments->code);
  add_events_option(command, arguments->scan.events,
                    "What to count; knees are of the first (default: the snippet's, else cycles)");
  command
      .add_option("--samples", arguments->scan.samples,
                  "Runs at each point (default: 9; sim: 3 to 15)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  command.add_flag_callback(
      "--no-refine", [arguments] { arguments->scan.refine = false; },
      "Measure only the values of the range, and none between them");
  add_plot_options(command, arguments->common);
  add_function_options(command, arguments->common);
  add_timing_options(command, arguments->common);
  add_measuring_options(command, arguments->common);
  command.get_option("--param")
      ->type_name("NAME=LO:HI:STEP")
      ->description(
          "The range to scan, with a STEP such as 16 or x1.25; two give a heat map. Or "
          "NAME=VALUE[,...]");
  return [arguments] { return run_scan(*arguments); };
}

}  // namespace m1pmu

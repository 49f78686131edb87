#include "experiment/measure/measure.h"

#include "cli/code_options.h"
#include "cli/inline_options.h"
#include "cli/measuring.h"
#include "cli/show_results.h"

namespace m1pmu {
namespace {

struct MeasureArguments {
  CommonOptions common;
  MeasureOptions measure;
  std::vector<std::string> snippets;
  InlineOptions code;
};

ExitStatus run_measure(const MeasureArguments& arguments) {
  const std::vector<FoundSnippet> snippets =
      arguments.code.after(find_snippets(arguments.snippets, arguments.common.code));
  if (snippets.empty()) {
    throw Error(ErrorKind::Usage, "name a snippet to measure, or give its code with --asm");
  }
  MeasuringCommand measuring(arguments.common, snippets);
  if (arguments.common.show_code)
    return measuring.show_code(
        [&](Snippet& snippet) { keep_side(snippet, arguments.measure.side); });
  check_measures(measuring.context, arguments.measure, measuring.snippets);
  measuring.batch.run(SingleEntry{}, measuring.snippets, [&](const Snippet& snippet, Entry& entry) {
    measure_snippet(measuring.context, arguments.measure, snippet, entry);
  });
  const Recording& recording = measuring.batch.recording();
  const Detail detail = arguments.measure.events ? Detail::Everything : Detail::Summary;
  Results results = analyze_recording(recording, measuring.events);
  show_results(recording.source, results, measuring.events,
               {arguments.common.format, detail, arguments.common.y_scale}, measuring.console);
  save_plots(recording.source, results, arguments.common);
  return measuring.finish();
}

}  // namespace

Action setup_measure(CLI::App& command) {
  const auto arguments = std::make_shared<MeasureArguments>();
  command.add_option("SNIPPET", arguments->snippets, "Files, folders or built-ins")->type_name("");
  add_asm_options(command, arguments->code);
  add_events_option(command, arguments->measure.events,
                    "What to count (default: the snippet's events, else a general set)");
  command.add_flag("--topdown", arguments->measure.topdown,
                   "Say what limits the code: Apple's four shares, and the usual ratios");
  command
      .add_option("--samples", arguments->measure.samples, "Runs behind each count (default: 15)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  add_choice<Side>(command, "--side", arguments->measure.side,
                   {{"real", Side::Real}, {"fake", Side::Fake}},
                   "The side of a pair (default: real)");
  add_function_options(command, arguments->common);
  add_timing_options(command, arguments->common);
  add_plot_options(command, arguments->common);
  add_measuring_options(command, arguments->common);
  return [arguments] { return run_measure(*arguments); };
}

}  // namespace m1pmu

#include "experiment/measure/measure.h"

#include "cli/code_options.h"
#include "cli/gate_options.h"
#include "cli/inline_options.h"
#include "cli/measuring.h"
#include "cli/recordings.h"
#include "cli/show_results.h"
#include "cli/show_table.h"
#include "experiment/measure/prediction.h"
#include "render/results/measure_gate.h"

namespace m1pmu {
namespace {

struct MeasureArguments {
  CommonOptions common;
  MeasureOptions measure;
  std::vector<std::string> snippets;
  InlineOptions code;
  GateOptions gate;
};

// It is read before the outputs are checked, so that none of them can replace it.
std::vector<Recording> read_baseline(const MeasureArguments& arguments) {
  const GateOptions& gate = arguments.gate;
  if (!gate.baseline && !gate.limits.empty()) {
    throw Error(ErrorKind::Usage,
                "--fail-above has nothing to compare with. Record a run with -o FILE, and give "
                "that as --baseline FILE");
  }
  Console console(arguments.common.quiet);
  return gate.baseline ? load_parts(*gate.baseline, {}, console) : std::vector<Recording>();
}

ExitStatus run_measure(MeasureArguments& arguments) {
  const std::vector<FoundSnippet> snippets =
      arguments.code.after(find_snippets(arguments.snippets, arguments.common.code));
  if (snippets.empty()) {
    throw Error(ErrorKind::Usage, "name a snippet to measure, or give its code with --asm");
  }
  std::vector<Recording> stored = read_baseline(arguments);
  MeasuringCommand measuring(arguments.common, snippets);
  MeasureOptions& options = arguments.measure;
  if (arguments.common.annotate)
    options.annotated_by = simulator_for(*measuring.backend, measuring.backend_options);
  if (arguments.common.show_code)
    return measuring.show_code(
        [&](Snippet& snippet) { keep_side(snippet, arguments.measure.side); });
  std::optional<CodeBaseline> baseline;
  std::vector<std::string> warnings;
  if (arguments.gate.baseline) {
    baseline.emplace(std::move(stored), *arguments.gate.baseline, measuring.backend->source(),
                     measuring.events, arguments.gate.limits);
    options.gated = each_of(baseline->limits(), &GateLimit::name);
    warnings = baseline->check_plan(
        each_of(measuring.snippets, [](const FoundSnippet& one) { return one.source.name; }),
        arguments.common.code.latency, arguments.measure.samples);
  }
  check_measures(measuring.context, options, measuring.snippets);
  measuring.batch.run(SingleEntry{}, measuring.snippets, [&](const Snippet& snippet, Entry& entry) {
    measure_snippet(measuring.context, options, snippet, entry);
  });
  const Recording& recording = measuring.batch.recording();
  const Detail detail = arguments.measure.events ? Detail::Everything : Detail::Summary;
  Results results = analyze_recording(recording, measuring.events);
  for (MeasureResult& one : results.measured) {
    if (baseline) one.gate = baseline->compare(*one.entry, warnings);
  }
  results.warnings.insert(results.warnings.end(), warnings.begin(), warnings.end());
  show_results(recording.source, results, measuring.events,
               {arguments.common.format, detail, arguments.common.y_scale}, measuring.console);
  const bool gate_fails = report_gate(measure_gate_remarks(results), measuring.console);
  const ExitStatus status = measuring.finish();
  save_plots(recording.source, results, arguments.common);
  return gate_fails ? ExitStatus::SomeFailed : status;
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
  command.add_flag("--annotate", arguments->common.annotate,
                   "Give each instruction's cost, and the code's limit, from the core's model");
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
  add_markdown_option(command, arguments->common);
  add_gate_options(command, arguments->gate, "cycles");
  for (const char* option : {"--baseline", "--fail-above"}) {
    command.get_option(option)->excludes("--show-code");
  }
  return [arguments] { return run_measure(*arguments); };
}

}  // namespace m1pmu

#include "cli/common.h"
#include "cli/plot_options.h"
#include "render/findings.h"

namespace m1pmu {
namespace {

struct AnalyzeArguments {
  CommonOptions common;
  PlotOptions plot;
  std::filesystem::path recording;
  Questions questions;
  std::optional<std::string> events;
  Detail detail = Detail::Summary;
};

ExitStatus run_analyze(const AnalyzeArguments& arguments) {
  const CommonOptions& common = arguments.common;
  check_plot_file(arguments.plot, common);
  refuse_overwriting(arguments.recording, arguments.plot.svg);
  Console console(common.quiet);
  const Recording recording = load_recording(arguments.recording, common, console);
  const EventTable table = load_events(find_chip(recording.source.chip), common);
  Questions questions = arguments.questions;
  if (arguments.events) questions.events = table.resolve_list(*arguments.events);

  const Findings findings = draw_findings(recording, table, questions);
  for (const std::string& warning : findings.warnings) console.warning(warning);
  print_result(render_findings(recording.source, findings, table,
                               {common.format, arguments.detail, arguments.plot.y_scale}));
  if (arguments.plot.svg) {
    write_file(*arguments.plot.svg,
               findings_svg(recording.source, findings, arguments.plot.y_scale), if_exists(common));
  }
  return findings.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace

Action setup_analyze(CLI::App& command) {
  const auto arguments = std::make_shared<AnalyzeArguments>();
  command.add_option("RECORDING", arguments->recording, "A file that -o wrote")
      ->type_name("")
      ->required();
  command.add_option("--pair", arguments->questions.pairs, "Compare two measurements, by name")
      ->type_name("REAL:FAKE")
      ->allow_extra_args(false);
  command
      .add_option("--scan", arguments->questions.scans,
                  "Read the measurements named PREFIX_N as a curve")
      ->type_name("PREFIX")
      ->allow_extra_args(false);
  add_events_option(command, arguments->events,
                    "Show only these events of pairs and scans; knees are of the first");
  command.add_flag_callback(
      "--all", [arguments] { arguments->detail = Detail::Everything; },
      "List related, timing, noise and unstable events too, or every name of an import");
  command.add_flag_callback(
      "--per-cycle", [arguments] { arguments->questions.view = TimelineView::PerCycle; },
      "Show what each cycle of a timeline adds, and not the total so far");
  add_plot_options(command, arguments->plot);
  command.add_flag("--force", arguments->common.batch.force, "Replace the file of --svg");
  add_format_options(command, arguments->common);
  add_recording_options(command, arguments->common);
  return [arguments] { return run_analyze(*arguments); };
}

}  // namespace m1pmu

#include "analysis/profile/first_event.h"
#include "cli/outputs.h"
#include "cli/recordings.h"
#include "cli/show_results.h"
#include "cli/show_table.h"

namespace m1pmu {
namespace {

struct AnalyzeArguments {
  CommonOptions common;
  std::filesystem::path recording;
  Questions questions;
  std::optional<std::string> events;
  Detail detail = Detail::Summary;
  bool instruction_table = false;
  bool fusion = false;
  bool topdown = false;
};

ExitStatus run_analyze(const AnalyzeArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  Recording recording = load_recording(arguments.recording, common, console);
  const EventTable table = load_events_of(recording, common);
  check_outputs(common);
  if (arguments.fusion ||
      (holds_only_fusion(recording) && arguments.questions.asks_everything() && !common.svg)) {
    return show_fusion(recording, table, common.format, arguments.detail == Detail::Everything);
  }
  if (arguments.instruction_table) {
    return show_table(recording, table, common.format, arguments.detail == Detail::Everything);
  }
  Questions questions = arguments.questions;
  if (arguments.events && holds_only_profiles(recording)) {
    for (Entry& entry : recording.entries)
      choose_first_event(entry.as<ProfileEntry>(), *arguments.events, table);
    questions.metrics = metrics_in_list(table, *arguments.events);
  } else if (arguments.events) {
    questions.events = table.resolve_list(*arguments.events);
    questions.metrics = metrics_in_list(table, *arguments.events);
    questions.plotted = labels_in_list(table, *arguments.events);
  }
  if (arguments.topdown) questions.metrics = all_metric_groups();

  const Results results = analyze_recording(recording, table, questions);
  if (common.format == Format::Markdown && !results.only_programs() && !results.only_measured()) {
    throw Error(ErrorKind::Usage,
                "--markdown is for --table, and for recordings of `stat` or `measure`");
  }
  show_results(recording.source, results, table, {common.format, arguments.detail, common.y_scale},
               console);
  save_plots(recording.source, results, common);
  return results.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace

Action setup_analyze(CLI::App& command) {
  const auto arguments = std::make_shared<AnalyzeArguments>();
  command.add_option("RECORDING", arguments->recording, "A file that -o wrote")
      ->type_name("")
      ->required();
  command
      .add_option("--pair", arguments->questions.pairs,
                  "Show a recorded pair by its name, or compare two measurements as REAL:FAKE")
      ->type_name("PAIR")
      ->allow_extra_args(false);
  command
      .add_option("--scan", arguments->questions.scans,
                  "Show one scan or grid, or read the measurements named PREFIX_N as a curve")
      ->type_name("PREFIX")
      ->allow_extra_args(false);
  add_events_option(command, arguments->events,
                    "Metrics to show, or the only events of pairs and scans; knees, and the shares "
                    "of a profile, are of the first");
  command.add_flag("--topdown", arguments->topdown,
                   "Say what limits each measurement: Apple's four shares, and the usual ratios");
  command.add_flag_callback(
      "--all", [arguments] { arguments->detail = Detail::Everything; },
      "Show every pair's counts, with related, timing, noise and unstable events, every name of an "
      "import, every "
      "curve of a grid, every latency of a table, or more of a profile");
  command.add_flag_callback(
      "--per-cycle", [arguments] { arguments->questions.view = TimelineView::PerCycle; },
      "Show what each cycle of a timeline adds, and not the total so far");
  add_plot_options(command, arguments->common);
  command.add_flag("--force", arguments->common.batch.force, "Replace the file of --svg");
  add_format_options(command, arguments->common);
  CLI::Option* table = command.add_flag("--table", arguments->instruction_table,
                                        "Show the latency, throughput and uops of instructions");
  CLI::Option* fusion = command.add_flag("--fusion", arguments->fusion,
                                         "Show which pairs of instructions issue as one uop");
  for (const char* other :
       {"--topdown", "--pair", "--scan", "--events", "--per-cycle", "--svg", "--log"}) {
    table->excludes(other);
    fusion->excludes(other);
  }
  add_markdown_option(command, arguments->common);
  add_recording_options(command, arguments->common);
  return [arguments] { return run_analyze(*arguments); };
}

}  // namespace m1pmu

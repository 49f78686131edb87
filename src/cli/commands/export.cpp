#include "render/events/export.h"

#include "cli/outputs.h"
#include "cli/recordings.h"
#include "render/metrics/definitions.h"

namespace m1pmu {
namespace {

struct ExportArguments {
  CommonOptions common;
  std::filesystem::path recording;
  // Nothing for the metrics, which are facts of the chip and no table of its events.
  std::optional<ExportFormat> format;
};

std::string export_events(const ExportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  if (arguments.recording.empty()) {
    throw Error(ErrorKind::Usage, "RECORDING is required, except for --format perf-metrics");
  }
  const Recording recording = load_recording(arguments.recording, common, console);
  const EventTable table = load_events_of(recording, common);
  check_outputs(common);
  const std::vector<PairResult> pairs = analyze_pairs(recording);
  const std::vector<CatalogueEntry> catalogue =
      catalogue_events(recording, pairs, explain_with_progress(recording, console), table);
  return render_export(catalogue, recording.source, *arguments.format);
}

std::string export_metrics(const ExportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  const Chip* chip = &default_chip(common);
  std::optional<CoreType> core = common.backend.core;
  if (!arguments.recording.empty()) {
    const Source source = load_recording(arguments.recording, common, console).source;
    chip = &find_chip(source.chip);
    core = chip->type_of_core(source.core);
  }
  const EventTable table = load_events(*chip, common);
  check_outputs(common);
  return export_perf_metrics(table, core.value_or(CoreType::Performance));
}

ExitStatus run_export(const ExportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  const std::string text = (arguments.format ? export_events : export_metrics)(arguments, console);
  if (common.batch.output) {
    write_file(*common.batch.output, text, if_exists(common));
  } else {
    print_result(text);
  }
  return ExitStatus::Done;
}

}  // namespace

Action setup_export(CLI::App& command) {
  const auto arguments = std::make_shared<ExportArguments>();
  command
      .add_option("RECORDING", arguments->recording,
                  "A sweep, or imported readings; perf-metrics needs none")
      ->type_name("");
  add_choice<std::optional<ExportFormat>>(
      command, "--format", arguments->format,
      {{"linux", ExportFormat::Linux},
       {"perf-json", ExportFormat::PerfJson},
       {"perf-metrics", std::nullopt},
       {"markdown", ExportFormat::Markdown},
       {"tsv", ExportFormat::Tsv}},
      "C in the shape of Linux's driver, pmu-events JSON of events or of metrics, a wiki's table, "
      "or what --db reads")
      ->required();
  add_output_options(command, arguments->common, "the table");
  add_recording_options(command, arguments->common);
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_export(*arguments); };
}

}  // namespace m1pmu

#include "render/export.h"

#include "cli/publish.h"

namespace m1pmu {
namespace {

struct ExportArguments {
  CommonOptions common;
  std::filesystem::path recording;
  ExportFormat format = ExportFormat::Markdown;
};

ExitStatus run_export(const ExportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  check_published_file({&arguments.recording, 1}, common);
  Console console(common.quiet);
  const Recording recording = load_recording(arguments.recording, common, console);
  const EventTable table = load_events(find_chip(recording.source.chip), common);
  const std::vector<PairResult> pairs = analyze_pairs(recording);
  const std::vector<CatalogueEntry> catalogue =
      catalogue_events(recording, pairs, explain_with_progress(recording, console), table);
  const std::string text = render_export(catalogue, recording.source, arguments.format);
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
  command.add_option("RECORDING", arguments->recording, "A sweep, or imported readings")
      ->type_name("")
      ->required();
  add_choice<ExportFormat>(command, "--format", arguments->format,
                           {{"linux", ExportFormat::Linux},
                            {"perf-json", ExportFormat::PerfJson},
                            {"markdown", ExportFormat::Markdown}},
                           "C in the shape of Linux's driver, pmu-events JSON, or a wiki's table")
      ->required();
  add_output_options(command, arguments->common, "the table");
  add_recording_options(command, arguments->common);
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_export(*arguments); };
}

}  // namespace m1pmu

#include <fmt/format.h>

#include <deque>

#include "cli/publish.h"
#include "recording/file.h"
#include "render/atlas.h"

namespace m1pmu {
namespace {

struct ReportArguments {
  CommonOptions common;
  std::vector<std::filesystem::path> recordings;
};

// Every core of a file, unless --chip or --core narrow them.
std::vector<Recording> load_reported_parts(const std::filesystem::path& path,
                                           const BackendOptions& wanted, Console& console) {
  RecordingFile file = read_recording(path);
  for (const std::string& warning : file.warnings) console.warning(warning);
  std::erase_if(file.parts, [&](const Recording& part) {
    return (wanted.chip && part.source.chip != *wanted.chip) ||
           (wanted.core && core_type_of(part.source.core) != wanted.core);
  });
  if (file.parts.empty()) {
    throw Error(ErrorKind::Recording,
                "it has nothing of that --chip and --core; leave them out to report all of it",
                path);
  }
  return std::move(file.parts);
}

ExitStatus run_report(const ReportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  check_published_file(arguments.recordings, common);
  Console console(common.quiet);
  std::deque<Recording> recordings;  // the parts point into it
  std::vector<AtlasPart> parts;
  for (const std::filesystem::path& path : arguments.recordings) {
    for (Recording& part : load_reported_parts(path, common.backend, console)) {
      const Recording& recording = recordings.emplace_back(std::move(part));
      parts.push_back(
          {path.filename(), &recording, load_events(find_chip(recording.source.chip), common)});
    }
  }
  bool any_failure = false;
  for (AtlasPart& part : parts) {
    console.note(fmt::format("{}: {}", part.file, describe_source(part.recording->source)));
    part.findings = draw_findings(*part.recording, part.table);
    for (const std::string& warning : part.findings.warnings) console.warning(warning);
    part.explanations = explain_with_progress(*part.recording, console);
    any_failure = any_failure || part.findings.any_failure();
  }
  const std::filesystem::path& output = common.batch.output.value();
  const std::string page = render_atlas(parts);
  write_file(output, page, if_exists(common));
  console.note(fmt::format("wrote {} ({})", output.string(),
                           format_bytes(static_cast<double>(page.size()))));
  if (any_failure) console.warning("some snippets had failed; the atlas shows which, and why");
  return any_failure ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace

Action setup_report(CLI::App& command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command
      .add_option("RECORDING", arguments->recordings,
                  "Sweeps, scans, timelines or imported readings")
      ->type_name("")
      ->required();
  add_output_options(command, arguments->common, "the atlas");
  command.get_option("--output")->required();
  add_chip_options(command, arguments->common);
  command.get_option("--chip")->description("Only this chip (default: all that were recorded)");
  command.get_option("--core")->description("Only this type of core (default: both)");
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_report(*arguments); };
}

}  // namespace m1pmu

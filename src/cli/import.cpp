#include <fmt/format.h>

#include "base/text.h"
#include "cli/common.h"
#include "import/readings.h"

namespace m1pmu {
namespace {

struct ImportArguments {
  CommonOptions common;
  std::filesystem::path folder;
  ImportOptions options;
};

ExitStatus run_import(const ImportArguments& arguments) {
  Console console(arguments.common.quiet);
  const ImportedReadings readings = import_readings(arguments.folder, arguments.options);
  RecordingWriter writer(arguments.common.batch.output.value(), if_exists(arguments.common));
  for (const Recording& part : readings.parts) {
    writer.begin(part.source);
    for (const Entry& entry : part.entries) writer.append(entry);
    console.note(fmt::format("{}: {} by {}", part.source.core,
                             count_of(part.entries.size(), "reading"), part.source.credit));
  }
  for (const std::string& note : readings.notes) console.note(note);
  for (const Failure& failure : readings.failures) console.error(failure.describe());
  return readings.failures.empty() ? ExitStatus::Done : ExitStatus::SomeFailed;
}

}  // namespace

Action setup_import(CLI::App& command) {
  const auto arguments = std::make_shared<ImportArguments>();
  command
      .add_option("DIR", arguments->folder,
                  "A clone of applecpu or m1_pmu_test, or its measurements/ or data/")
      ->required();
  add_output_options(command, arguments->common, "the recording");
  command.get_option("-o")->required();
  command.add_option("--runs", arguments->options.runs, "The most runs to take from a folder")
      ->check(CLI::Range(std::uint64_t{1}, limits::kSamples))
      ->capture_default_str();
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_import(*arguments); };
}

}  // namespace m1pmu

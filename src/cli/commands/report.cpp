#include "cli/map_folder.h"
#include "cli/models.h"
#include "cli/write_atlas.h"

namespace m1pmu {
namespace {

struct ReportArguments {
  CommonOptions common;
  std::vector<std::filesystem::path> operands;
  std::vector<std::filesystem::path> models;
};

// A map's folder stands for its recording here, since that is what an atlas shows.
AtlasInputs inputs_of(const ReportArguments& arguments) {
  AtlasInputs inputs;
  for (const std::filesystem::path& path : arguments.operands) {
    std::error_code absent;
    if (exists(path / kMapRecordingName, absent)) {
      inputs.recordings.push_back(path / kMapRecordingName);
    } else {
      (names_model(path) ? inputs.models : inputs.recordings).push_back(path);
    }
  }
  inputs.models.insert(inputs.models.end(), arguments.models.begin(), arguments.models.end());
  if (inputs.recordings.empty() && inputs.models.size() < 2) {
    throw Error(ErrorKind::Usage,
                "an atlas needs a RECORDING, or two models to compare, as in `m1pmu report "
                "firestorm icestorm -o atlas.html`");
  }
  return inputs;
}

ExitStatus run_report(const ReportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  return write_atlas(inputs_of(arguments), common.batch.output.value(), common, console);
}

}  // namespace

Action setup_report(CLI::App& command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command
      .add_option("RECORDING", arguments->operands,
                  "What any command recorded, imported readings, a map's folder, or a model")
      ->type_name("");
  command
      .add_option("--model", arguments->models,
                  "A model to compare: a built-in core, a model file, a map's folder, or a "
                  "recording with a table")
      ->type_name("PATH")
      ->allow_extra_args(false);
  add_output_options(command, arguments->common, "the atlas");
  command.get_option("--output")->required();
  add_recording_options(command, arguments->common);
  command.get_option("--chip")->description("Only this chip (default: all that were recorded)");
  command.get_option("--core")->description("Only this type of core (default: both)");
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_report(*arguments); };
}

}  // namespace m1pmu

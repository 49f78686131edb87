#include "cli/write_atlas.h"

namespace m1pmu {
namespace {

struct ReportArguments {
  CommonOptions common;
  std::vector<std::filesystem::path> recordings;
};

ExitStatus run_report(const ReportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  return write_atlas(arguments.recordings, common.batch.output.value(), common, console);
}

}  // namespace

Action setup_report(CLI::App& command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command
      .add_option("RECORDING", arguments->recordings,
                  "What any command recorded, or imported readings")
      ->type_name("")
      ->required();
  add_output_options(command, arguments->common, "the atlas");
  command.get_option("--output")->required();
  add_recording_options(command, arguments->common);
  command.get_option("--chip")->description("Only this chip (default: all that were recorded)");
  command.get_option("--core")->description("Only this type of core (default: both)");
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_report(*arguments); };
}

}  // namespace m1pmu

#include "render/events/explain.h"

#include "cli/recordings.h"

namespace m1pmu {
namespace {

struct ExplainArguments {
  CommonOptions common;
  std::filesystem::path recording;
  std::vector<std::string> events;
};

ExitStatus run_explain(const ExplainArguments& arguments) {
  Console console(arguments.common.quiet);
  const Recording recording = load_recording(arguments.recording, arguments.common, console);
  refuse_profiles(recording, arguments.recording);
  const EventTable table = load_events_of(recording, arguments.common);
  std::vector<EventId> asked;
  for (const std::string& list : arguments.events) {
    for (const Event& event : table.resolve_list(list)) {
      if (!event.id) {
        throw Error(ErrorKind::Usage,
                    quote(event.label()) + " has no known id on this chip; name an id");
      }
      asked.push_back(event.id);
    }
  }
  const Explanations found = explain_with_progress(recording, console);
  print_result(render_explanations(found, asked, recording.source, table, arguments.common.format));
  return ExitStatus::Done;
}

}  // namespace

Action setup_explain(CLI::App& command) {
  const auto arguments = std::make_shared<ExplainArguments>();
  command.add_option("RECORDING", arguments->recording, "A sweep, or imported readings")
      ->type_name("")
      ->required();
  command
      .add_option("EVENT", arguments->events, "Show all the evidence on these (default: list all)")
      ->type_name("");
  add_recording_options(command, arguments->common);
  add_format_options(command, arguments->common);
  return [arguments] { return run_explain(*arguments); };
}

}  // namespace m1pmu

#include "experiment/sweep/sweep.h"

#include "cli/code_options.h"
#include "cli/inline_options.h"
#include "cli/measuring.h"
#include "cli/show_results.h"

namespace m1pmu {
namespace {

struct SweepArguments {
  CommonOptions common;
  std::vector<std::string> snippets;
  InlineOptions code;
  std::optional<std::string> events;
  Detail detail = Detail::Summary;
};

ExitStatus run_sweep_command(const SweepArguments& arguments) {
  const std::vector<FoundSnippet> pairs =
      arguments.snippets.empty() && arguments.code.empty()
          ? builtin_snippets(BuiltinKind::Pair)
          : arguments.code.after(find_snippets(arguments.snippets, arguments.common.code));
  MeasuringCommand measuring(arguments.common, pairs);
  if (arguments.common.show_code) return measuring.show_code();
  std::optional<IdSet> only;
  std::vector<std::string> metrics;
  if (arguments.events) {
    only = resolve_ids(measuring.events, *arguments.events);
    metrics = metrics_in_list(measuring.events, *arguments.events);
  }
  run_sweep(measuring.context, only, measuring.snippets, measuring.batch, metrics);

  const Recording& recording = measuring.batch.recording();
  show_results(recording.source, analyze_recording(recording, measuring.events), measuring.events,
               {arguments.common.format, arguments.detail}, measuring.console);
  return measuring.finish();
}

}  // namespace

Action setup_sweep(CLI::App& command) {
  const auto arguments = std::make_shared<SweepArguments>();
  command
      .add_option("SNIPPET", arguments->snippets,
                  "Files, folders or built-ins (default: every built-in pair)")
      ->type_name("");
  add_pair_options(command, arguments->code);
  add_events_option(command, arguments->events,
                    "Sweep only these events, or ranges such as 0x80-0x9f (default: every id)");
  command.add_flag_callback(
      "--all", [arguments] { arguments->detail = Detail::Everything; },
      "Show every pair's counts, with related, timing, noise and unstable events");
  add_code_options(command, arguments->common);
  add_measuring_options(command, arguments->common);
  add_resume_option(command, arguments->common);
  return [arguments] { return run_sweep_command(*arguments); };
}

}  // namespace m1pmu

#include "experiment/sweep.h"

#include "cli/common.h"
#include "render/findings.h"

namespace m1pmu {
namespace {

struct SweepArguments {
  CommonOptions common;
  std::vector<std::string> snippets;
  std::optional<std::string> events;
  Detail detail = Detail::Summary;
};

ExitStatus run_sweep_command(const SweepArguments& arguments) {
  const std::vector<FoundSnippet> pairs = arguments.snippets.empty()
                                              ? builtin_snippets(BuiltinKind::Pair)
                                              : find_snippets(arguments.snippets);
  Workbench bench(arguments.common, pairs);
  std::optional<IdSet> only;
  if (arguments.events) only = resolve_ids(bench.events, *arguments.events);
  run_sweep(bench.lab, only, pairs, bench.batch);

  const Recording& recording = bench.batch.recording();
  const Findings findings = draw_findings(recording, bench.events);
  for (const std::string& warning : findings.warnings) bench.console.warning(warning);
  print_result(render_findings(recording.source, findings, bench.events,
                               {arguments.common.format, arguments.detail}));
  return bench.finish();
}

}  // namespace

Action setup_sweep(CLI::App& command) {
  const auto arguments = std::make_shared<SweepArguments>();
  command
      .add_option("SNIPPET", arguments->snippets,
                  "Files, folders or built-ins (default: every built-in pair)")
      ->type_name("");
  add_events_option(command, arguments->events,
                    "Sweep only these events, or ranges such as 0x80-0x9f (default: every id)");
  command.add_flag_callback(
      "--all", [arguments] { arguments->detail = Detail::Everything; },
      "List related, timing, noise and unstable events too");
  add_lab_options(command, arguments->common);
  add_resume_option(command, arguments->common);
  return [arguments] { return run_sweep_command(*arguments); };
}

}  // namespace m1pmu

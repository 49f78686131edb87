#include "experiment/measure.h"

#include "cli/common.h"
#include "render/measure.h"

namespace m1pmu {
namespace {

struct MeasureArguments {
  CommonOptions common;
  MeasureOptions measure;
  std::vector<std::string> snippets;
  std::vector<std::string> code;
  std::string setup;
};

ExitStatus run_measure(const MeasureArguments& arguments) {
  std::vector<FoundSnippet> snippets = find_snippets(arguments.snippets);
  for (const std::string& code : arguments.code) {
    snippets.push_back(inline_snippet(code, arguments.setup));
  }
  if (snippets.empty()) {
    throw Error(ErrorKind::Usage, "name a snippet to measure, or give its code with --asm");
  }
  Workbench bench(arguments.common, snippets);
  // A slip in -e is the command line's, not each snippet's.
  if (arguments.measure.events) bench.events.resolve_list(*arguments.measure.events);
  bench.batch.run(EntryKind::Single, snippets, [&](const Snippet& snippet, Entry& entry) {
    measure_snippet(bench.lab, arguments.measure, snippet, entry);
  });
  print_result(render_measure(bench.batch.recording(), bench.events, arguments.common.format));
  return bench.finish();
}

}  // namespace

Action setup_measure(CLI::App& command) {
  const auto arguments = std::make_shared<MeasureArguments>();
  command.add_option("SNIPPET", arguments->snippets, "Files, folders or built-ins")->type_name("");
  CLI::Option* code =
      command.add_option("--asm", arguments->code, "Measure these instructions, joined by ';'")
          ->type_name("CODE")
          ->allow_extra_args(false);
  command.add_option("--setup", arguments->setup, "Uncounted code before each run of --asm")
      ->type_name("CODE")
      ->needs(code);
  add_events_option(command, arguments->measure.events,
                    "What to count (default: the snippet's events, else a general set)");
  command
      .add_option("--samples", arguments->measure.samples, "Runs behind each count (default: 15)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  add_choice<Side>(command, "--side", arguments->measure.side,
                   {{"real", Side::Real}, {"fake", Side::Fake}},
                   "The side of a pair (default: real)");
  add_lab_options(command, arguments->common);
  return [arguments] { return run_measure(*arguments); };
}

}  // namespace m1pmu

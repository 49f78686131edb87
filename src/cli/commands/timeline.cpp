#include "experiment/timeline/timeline.h"

#include "cli/code_options.h"
#include "cli/inline_options.h"
#include "cli/measuring.h"
#include "cli/show_results.h"

namespace m1pmu {
namespace {

struct TimelineArguments {
  CommonOptions common;
  TimelineOptions timeline;
  std::vector<std::string> snippets;
  InlineOptions code;
  std::optional<std::string> cycles;
  bool per_cycle = false;
  bool experimental = false;
};

ExitStatus run_timeline(const TimelineArguments& arguments) {
  CommonOptions common = arguments.common;
  TimelineOptions options = arguments.timeline;
  if (arguments.cycles) options.cycles = parse_timeline_cycles(*arguments.cycles);
  const std::vector<FoundSnippet> found =
      arguments.code.after(find_snippets(arguments.snippets, arguments.common.code));
  if (found.empty()) {
    throw Error(ErrorKind::Usage, "name a snippet to time, or give its code with --asm");
  }
  common.backend.kind =
      choose_timeline_backend(common.backend.kind, read_topology(), arguments.experimental);

  MeasuringCommand measuring(common, found);
  const std::vector<FoundSnippet>& snippets = measuring.snippets;
  if (common.show_code)
    return measuring.show_code([](Snippet& snippet) { snippet = real_side_once(snippet); });
  if (options.events) measuring.events.resolve_list(*options.events);
  const std::optional<Failure> no_freeze = test_freeze(measuring.context);
  if (snippets.size() == 1) {
    options.progress = [&](std::size_t done, std::size_t total) {
      measuring.console.progress(done, total, snippets.front().source.name);
    };
  }
  measuring.batch.run(TimelineEntry{}, snippets, [&](const Snippet& snippet, Entry& entry) {
    if (no_freeze) throw Error(*no_freeze);
    time_snippet(measuring.context, options, snippet, entry);
  });

  const Recording& recording = measuring.batch.recording();
  const TimelineView view = arguments.per_cycle ? TimelineView::PerCycle : TimelineView::Cumulative;
  const Results results = analyze_recording(recording, measuring.events, {.view = view});
  show_results(recording.source, results, measuring.events,
               {.format = common.format, .y_scale = common.y_scale}, measuring.console);
  save_plots(recording.source, results, common);
  return measuring.finish();
}

}  // namespace

Action setup_timeline(CLI::App& command) {
  const auto arguments = std::make_shared<TimelineArguments>();
  command.add_option("SNIPPET", arguments->snippets, "Files, folders or built-ins")->type_name("");
  add_asm_options(command, arguments->code);
  add_events_option(command, arguments->timeline.events,
                    "What to count (default: the snippet's events, else instructions)");
  command.add_option("--cycles", arguments->cycles, "The cycles to stop at (default: a whole run)")
      ->type_name("LO:HI[:STEP]");
  command.add_option("--samples", arguments->timeline.samples, "Runs at each cycle (default: 9)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  command.add_flag("--per-cycle", arguments->per_cycle, "Give events per cycle, not events so far");
  command.add_flag("--experimental", arguments->experimental,
                   "Try the freeze on hardware, where it is untested");
  add_plot_options(command, arguments->common);
  add_function_options(command, arguments->common);
  add_measuring_options(command, arguments->common);
  return [arguments] { return run_timeline(*arguments); };
}

}  // namespace m1pmu

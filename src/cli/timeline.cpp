#include "experiment/timeline.h"

#include <algorithm>

#include "cli/common.h"
#include "cli/plot_options.h"
#include "render/timeline.h"

namespace m1pmu {
namespace {

struct TimelineArguments {
  CommonOptions common;
  PlotOptions plot;
  TimelineOptions timeline;
  std::vector<std::string> snippets;
  std::optional<std::string> cycles;
  bool per_cycle = false;
  bool experimental = false;
};

ExitStatus run_timeline(const TimelineArguments& arguments) {
  CommonOptions common = arguments.common;
  TimelineOptions options = arguments.timeline;
  if (arguments.cycles) options.cycles = parse_timeline_cycles(*arguments.cycles);
  const std::vector<FoundSnippet> snippets = find_snippets(arguments.snippets);
  check_plot_file(arguments.plot, common);
  common.backend.kind =
      choose_timeline_backend(common.backend.kind, read_topology(), arguments.experimental);

  for (const FoundSnippet& found : snippets)
    refuse_overwriting(found.source.file, arguments.plot.svg);
  Workbench bench(common, snippets);
  if (options.events) bench.events.resolve_list(*options.events);
  const std::optional<Failure> no_freeze = test_freeze(bench.lab);
  if (snippets.size() == 1) {
    options.progress = [&](std::size_t done, std::size_t total) {
      bench.console.progress(done, total, snippets.front().source.name);
    };
  }
  bench.batch.run(EntryKind::Timeline, snippets, [&](const Snippet& snippet, Entry& entry) {
    if (no_freeze) throw Error(*no_freeze);
    time_snippet(bench.lab, options, snippet, entry);
  });

  const Source& source = bench.batch.recording().source;
  const TimelineView view = arguments.per_cycle ? TimelineView::PerCycle : TimelineView::Cumulative;
  std::vector<TimelineResult> timelines;
  for (const Entry& entry : bench.batch.recording().entries) {
    timelines.push_back(analyze_timeline(entry, bench.events, view));
  }
  const Scale scale = arguments.plot.y_scale;
  print_result(render_timelines(source, timelines, common.format, scale));
  const auto drawn = [](const TimelineResult& timeline) { return !timeline.failure; };
  if (arguments.plot.svg && std::any_of(timelines.begin(), timelines.end(), drawn)) {
    write_file(*arguments.plot.svg, timelines_svg(source, timelines, scale), if_exists(common));
  }
  return bench.finish();
}

}  // namespace

Action setup_timeline(CLI::App& command) {
  const auto arguments = std::make_shared<TimelineArguments>();
  command.add_option("SNIPPET", arguments->snippets, "Files, folders or built-ins")
      ->type_name("")
      ->required();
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
  add_plot_options(command, arguments->plot);
  add_lab_options(command, arguments->common);
  return [arguments] { return run_timeline(*arguments); };
}

}  // namespace m1pmu

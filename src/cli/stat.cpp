#include "experiment/stat.h"

#include <random>

#include "base/interrupt.h"
#include "cli/common.h"
#include "render/stat.h"

namespace m1pmu {
namespace {

struct StatArguments {
  CommonOptions common;
  StatChoices choices;
  StatOptions options;
  std::optional<double> duration;
};

ExitStatus run_stat_command(StatArguments& arguments) {
  const CommonOptions& common = arguments.common;
  const Topology topology = read_topology();
  topology.require_chip(common.backend.chip);
  arguments.choices.core = common.backend.core;
  if (arguments.duration) arguments.options.duration = Seconds(*arguments.duration);
  if (common.timeout) arguments.options.timeout = Seconds(*common.timeout);
  const StatPlan plan = plan_stat(arguments.choices, topology, find_perf_pmus(),
                                  load_events(default_chip(common), common));

  Console console(common.quiet);
  PerfProgramCounters counters;
  catch_interrupts();
  const StatOutcome outcome = run_stat(arguments.options, plan, counters, console);
  print_result(render_stat(summarize_stat(outcome.samples), common.format));
  if (outcome.stopped) throw Error(*outcome.stopped);
  for (const CommandSamples& command : outcome.samples.commands) {
    if (command.failure) return ExitStatus::SomeFailed;
  }
  return ExitStatus::Done;
}

}  // namespace

Action setup_stat(CLI::App& command) {
  constexpr double kDay = 24 * 3600;
  const auto arguments = std::make_shared<StatArguments>();
  StatOptions& options = arguments->options;
  options.seed = std::random_device()();
  command
      .add_option("COMMAND", options.commands,
                  "Each in quotes. The others are compared with the first")
      ->required();
  add_events_option(command, arguments->choices.events,
                    "What to count (default: cycles, instructions, cache and branch misses)");
  command.add_flag("--kernel", arguments->choices.kernel, "Count events in the kernel too");
  command.add_flag("--time-only", arguments->choices.time_only, "Count no events")->excludes("-e");
  command.add_option("-r,--runs", options.runs, "Runs of each command (default: 10 or more)")
      ->type_name("N")
      ->check(number_between(1, limits::kSamples));
  command
      .add_option("-d,--duration", arguments->duration,
                  "Seconds to spend on each command (default: 3)")
      ->type_name("SECONDS")
      ->check(number_between(0.001, kDay));
  command.add_option("-w,--warmup", options.warmup, "Uncounted runs of each command, beforehand")
      ->type_name("N")
      ->check(number_between(0, limits::kSamples));
  command.add_option("--timeout", arguments->common.timeout, "Seconds for one run")
      ->type_name("SECONDS")
      ->check(number_between(0.001, kDay));
  command.add_flag("--shell", options.shell, "Run each command with /bin/sh -c");
  command.add_flag("--show-output", options.show_output, "Show the commands' output, on stderr");
  command.add_flag("-i,--ignore-failure", options.ignore_failure, "Accept any exit status");
  command.add_option("--cpu", arguments->choices.cpu, "Run on this CPU alone")->type_name("N");
  command.add_option("--seed", options.seed, "Of the order of the runs (default: a new one)")
      ->type_name("N");
  add_choice<BackendKind>(command, "--backend", arguments->common.backend.kind,
                          {{"auto", BackendKind::Auto}, {"perf", BackendKind::Perf}},
                          "stat always counts with perf");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  return [arguments] { return run_stat_command(*arguments); };
}

}  // namespace m1pmu

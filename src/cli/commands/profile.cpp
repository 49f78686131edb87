#include "experiment/profile/profile.h"

#include "cli/outputs.h"
#include "cli/show_results.h"
#include "experiment/stat/machine.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

struct ProfileArguments {
  CommonOptions common;
  SamplingChoices choices;
  std::vector<std::string> command;
  Detail detail = Detail::Summary;
};

ExitStatus run_profile_command(ProfileArguments& arguments) {
  const CommonOptions& common = arguments.common;
  SamplingChoices& choices = arguments.choices;
  const Topology topology = read_topology();
  topology.require_chip(common.backend.chip, ": `profile` runs programs on this machine only");
  choices.stat.core = common.backend.core;
  choices.most_samples_a_second = read_system_number("/proc/sys/kernel/perf_event_max_sample_rate")
                                      .value_or(choices.most_samples_a_second);
  const EventTable table = load_host_events(topology, choices.stat.cpu, common);
  const PerfTool perf = PerfTool::find();
  PerfProgramCounters counters;
  SamplingPlan plan = plan_sampling(choices, topology, find_perf_pmus(), table, counters);
  plan.part.source.machine.merge(describe_machine(topology, {.cpus = plan.cpus}));
  check_outputs(common);

  Console console(common.quiet);
  // With --json or --csv the program's output goes to stderr, so that stdout holds only the result.
  const ProfileOutcome outcome =
      run_profile(arguments.command, std::move(plan), perf, table,
                  common.format == Format::Text ? ProgramOutput::Stdout : ProgramOutput::Stderr);
  const Recording& recording = outcome.recording;
  if (common.batch.output) {
    RecordingWriter writer(*common.batch.output, if_exists(common));
    writer.begin(recording.source);
    writer.append(recording.entries.front());
  }
  const Results results = analyze_recording(recording, table);
  show_results(recording.source, results, table, {common.format, arguments.detail}, console);
  if (outcome.interrupted) return ExitStatus::Interrupted;
  return results.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace

Action setup_profile(CLI::App& command) {
  constexpr double kLongestPeriod = 1e12;
  const auto arguments = std::make_shared<ProfileArguments>();
  SamplingChoices& choices = arguments->choices;
  command
      .add_option("COMMAND", arguments->command, "A program and its arguments, after two dashes")
      ->required();
  command.positionals_at_end();
  add_events_option(command, choices.stat.events,
                    "What to sample; shares are of the first (default: cycles, the four shares, "
                    "misses, mispredicts and page faults)");
  command
      .add_option("--period", choices.period, "Events between two samples, rounded up to a prime")
      ->type_name("N")
      ->check(number_between(1, kLongestPeriod))
      ->needs("-e");
  command.add_flag("--kernel", choices.stat.kernel, "Sample the kernel's work too");
  command.add_option("--cpu", choices.stat.cpu, "Run on this CPU alone")->type_name("N");
  command.add_flag_callback(
      "--all", [arguments] { arguments->detail = Detail::Everything; },
      "List more functions and instructions");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  add_output_options(command, arguments->common, "the recording");
  command.footer("For example: m1pmu profile -o app.jsonl -- ./app input.txt");
  return [arguments] { return run_profile_command(*arguments); };
}

}  // namespace m1pmu

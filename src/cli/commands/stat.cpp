#include "experiment/stat/stat.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "analysis/programs/gate.h"
#include "analysis/programs/stat_metrics.h"
#include "analysis/programs/stat_recording.h"
#include "base/interrupt.h"
#include "cli/outputs.h"
#include "cli/recordings.h"
#include "cli/show_table.h"
#include "experiment/stat/machine.h"
#include "host/command_words.h"
#include "render/results/stat.h"

namespace m1pmu {
namespace {

struct StatArguments {
  CommonOptions common;
  StatChoices choices;
  StatOptions options;
  std::optional<double> duration;
  std::optional<std::filesystem::path> baseline;
  std::optional<double> limit;  // of --fail-above, as a fraction
};

// A bare 0.05 could be meant as 5% or as 0.05%, so only whole numbers may leave out the sign.
double parse_gate_limit(const std::string& text) {
  const std::string_view given = trim(text);
  const std::string_view number =
      trim(given.substr(0, given.size() - (given.ends_with('%') ? 1 : 0)));
  const std::optional<double> percent = parse_real(number);
  if (!percent || *percent < 0 || (!given.ends_with('%') && !parse_unsigned(number))) {
    throw CLI::ValidationError("--fail-above",
                               quote(text) + " is not a percentage such as 5% or 2.5%");
  }
  return *percent / 100;
}

// The stored runs of this type of core, or else the first.
StatSamples load_baseline(const std::filesystem::path& path, const StatSetting& setting,
                          Console& console) {
  std::optional<StatSamples> chosen;
  for (const Recording& part : load_parts(path, {}, console)) {
    std::optional<StatSamples> stored = recorded_stat(part);
    if (stored && (!chosen || stored->setting.core == setting.core)) chosen = std::move(stored);
  }
  if (chosen) return *chosen;
  throw Error(ErrorKind::Recording, "it holds no runs of a program; make one with `m1pmu stat -o`",
              path);
}

// Throws Usage if no command can be compared, since a gate that cannot fail would look like a pass.
std::vector<std::string> check_baseline(const StatArguments& arguments, const StatSamples& baseline,
                                        const StatSetting& setting) {
  const std::vector<std::string>& commands = arguments.options.commands;
  const std::vector<const CommandSamples*> stored = match_baseline(commands, baseline);
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!stored[i]) {
      warnings.push_back(fmt::format(
          "the baseline has no runs of {}, so it is compared with nothing", quote(commands[i])));
    } else if (arguments.limit && stored[i]->runs < kFewestRunsToJudge) {
      throw Error(
          ErrorKind::Usage,
          fmt::format(
              "--fail-above needs {} runs a side, and the baseline has {} of {}. Record it again",
              kFewestRunsToJudge, stored[i]->runs, quote(stored[i]->command)),
          *arguments.baseline);
    }
  }
  if (warnings.size() == commands.size()) {
    throw Error(ErrorKind::Usage, "the commands in it failed or never ran. Record it again",
                *arguments.baseline);
  }
  const auto lacks_reference = [](const CommandSamples* one) {
    return one && one->conditions.reference.empty();
  };
  if (std::ranges::any_of(stored, lacks_reference)) {
    warnings.emplace_back(
        "the baseline does not say how fast the machine was, so only a large change in CPU time "
        "can be told from drift. Record it again");
  }
  const std::vector<std::string> differences = machine_differences(baseline.setting, setting);
  if (!differences.empty()) {
    warnings.push_back(fmt::format(
        "the baseline's machine differs from this one, which may be what changes the times ({})",
        fmt::join(differences, "; ")));
  }
  return warnings;
}

void check_gate(const StatArguments& arguments) {
  if (!arguments.limit) return;
  if (!arguments.baseline && arguments.options.commands.size() < 2) {
    throw Error(ErrorKind::Usage,
                "--fail-above has nothing to compare with. Give a second command, or --baseline");
  }
  if (arguments.options.runs.value_or(kFewestRunsToJudge) < kFewestRunsToJudge) {
    throw Error(
        ErrorKind::Usage,
        fmt::format("--fail-above needs --runs {} or more; with fewer, nothing is significant",
                    kFewestRunsToJudge));
  }
}

void save_stat(const StatSamples& samples, RecordingWriter& writer) {
  const Recording recording = record_stat(samples);
  writer.begin(recording.source);
  for (const Entry& entry : recording.entries) writer.append(entry);
}

ExitStatus report_verdicts(const StatSummary& summary, Console& console) {
  bool failed = false;
  for (const CommandSummary& command : summary.commands) {
    if (command.verdict == GateVerdict::Fail) console.error(describe_verdict(summary, command));
    if (command.verdict == GateVerdict::Undecided)
      console.warning(describe_verdict(summary, command));
    failed = failed || command.failure || command.verdict == GateVerdict::Fail;
  }
  return failed ? ExitStatus::SomeFailed : ExitStatus::Done;
}

ExitStatus run_stat_command(StatArguments& arguments) {
  const CommonOptions& common = arguments.common;
  check_gate(arguments);
  const Topology topology = read_topology();
  topology.require_chip(common.backend.chip, ": `stat` runs programs on this machine only");
  arguments.choices.core = common.backend.core;
  if (arguments.duration) arguments.options.duration = Seconds(*arguments.duration);
  if (common.timeout) arguments.options.timeout = Seconds(*common.timeout);
  const Cpu& cpu = topology.choose_cpu(common.backend.core, arguments.choices.cpu);
  const Source host{.chip = std::string(topology.chip().name),
                    .core = topology.core_name(cpu),
                    .machine = topology.identity(cpu)};
  const EventTable table = topology.apple_silicon() ? load_events(host, common)
                                                    : load_events(default_chip(common), common);
  StatPlan plan = plan_stat(arguments.choices, topology, find_perf_pmus(), table);
  if (arguments.baseline || common.batch.output) {
    plan.setting.machine = describe_machine(topology, plan.setting);
    arguments.options.watch_conditions = true;
  }

  Console console(common.quiet);
  std::optional<StatSamples> baseline;
  std::vector<std::string> warnings;
  if (arguments.baseline) {
    baseline = load_baseline(*arguments.baseline, plan.setting, console);
    warnings = check_baseline(arguments, *baseline, plan.setting);
  }
  for (const std::string& warning : warnings) console.warning(warning);
  check_outputs(common);

  const auto judge = [&](const StatSamples& samples) {
    StatSummary summary = summarize_stat(samples, baseline ? &*baseline : nullptr);
    if (arguments.limit) apply_gate(summary, *arguments.limit);
    return summary;
  };
  StatOptions options = arguments.options;
  options.wants_more_runs = [&](const StatSamples& samples) {
    return arguments.limit && gate_wants_more_runs(judge(samples));
  };

  PerfProgramCounters counters;
  catch_interrupts();
  StatOutcome outcome = run_stat(options, plan, counters, console);
  outcome.samples.asked_metrics = plan.metrics;
  StatSummary summary = judge(outcome.samples);
  summary.warnings = warnings;
  add_metric_reports(summary, plan.metrics, table);
  print_result(render_stat(summary, common.format));
  if (common.batch.output) {
    RecordingWriter writer(*common.batch.output, if_exists(common));
    save_stat(outcome.samples, writer);
  }
  if (outcome.stopped) throw Error(*outcome.stopped);
  return report_verdicts(summary, console);
}

}  // namespace

void join_words_after_dashes(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return;
  const std::vector<std::string> words(dashes + 1, arguments.end());
  const bool is_script =
      words.size() == 1 && std::find(arguments.begin(), dashes, "--shell") != dashes;
  arguments.erase(dashes, arguments.end());
  if (!words.empty()) arguments.push_back(is_script ? words.front() : join_command(words));
}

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
  command
      .add_flag("--topdown", arguments->choices.topdown,
                "Say what limits each command: Apple's four shares, and the usual ratios")
      ->excludes("--time-only");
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
  add_markdown_option(command, arguments->common);
  add_output_options(command, arguments->common, "the recording");
  command
      .add_option_function<std::string>(
          "--baseline", [arguments](const std::string& path) { arguments->baseline = path; },
          "Compare each command with its runs in this recording")
      ->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--fail-above",
          [arguments](const std::string& text) { arguments->limit = parse_gate_limit(text); },
          "Exit 1 if a command is surely slower than the first, or its baseline, by more than this")
      ->type_name("PERCENT");
  command.footer(
      "Quote each command with its arguments: m1pmu stat 'ls -l' 'ls -la'\n"
      "Or give one after two dashes: m1pmu stat -- ls -l");
  return [arguments] { return run_stat_command(*arguments); };
}

}  // namespace m1pmu

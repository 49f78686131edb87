#include "experiment/stat/stat.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "analysis/programs/count_gate.h"
#include "analysis/programs/gate.h"
#include "analysis/programs/stat_metrics.h"
#include "analysis/programs/stat_recording.h"
#include "base/interrupt.h"
#include "cli/gate_options.h"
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
  GateOptions gate;
};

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

// A gate allows for a machine that has become faster or slower. It refuses another chip or core,
// and for limits on events also another processor or --kernel setting.
void refuse_other_machine(const GateOptions& gate, const StatSetting& then,
                          const StatSetting& now) {
  const auto core_of = [&](const StatSetting& setting) {
    const bool has_counts = !std::ranges::all_of(gate.limits, is_process_metric, &GateLimit::name);
    StatSetting core{
        .chip = setting.chip, .core = setting.core, .kernel = has_counts && setting.kernel};
    for (const char* fact : {"midr", "processor"}) {
      if (has_counts && setting.machine.contains(fact))
        core.machine[fact] = setting.machine.at(fact);
    }
    return core;
  };
  const std::vector<std::string> differences = machine_differences(core_of(then), core_of(now));
  if (gate.limits.empty() || differences.empty()) return;
  throw Error(
      ErrorKind::Usage,
      fmt::format("it cannot be the baseline of a gate ({}). Repeat its options, or record it "
                  "again",
                  fmt::join(differences, "; ")),
      *gate.baseline);
}

// Throws Usage if no command can be compared, since a gate that cannot fail would look like a pass.
std::vector<std::string> check_baseline(const StatArguments& arguments, const StatSamples& baseline,
                                        const StatSetting& setting, const EventTable& table) {
  const GateOptions& gate = arguments.gate;
  refuse_other_machine(gate, baseline.setting, setting);
  const std::vector<std::string>& commands = arguments.options.commands;
  const std::vector<const CommandSamples*> stored = match_baseline(commands, baseline);
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!stored[i]) {
      warnings.push_back(fmt::format(
          "the baseline has no runs of {}, so it is compared with nothing", quote(commands[i])));
      continue;
    }
    for (const GateLimit& limit : gate.limits) {
      std::optional<GatedRuns> before = stat_runs(limit, baseline, *stored[i], table);
      // A run of several passes records a time for each pass. Those must not count as separate
      // runs.
      if (before && stored[i]->runs < kFewestRunsToJudge) before->runs.resize(stored[i]->runs);
      require_usable_baseline(limit, before, kFewestRunsToJudge, stored[i]->command,
                              *gate.baseline);
    }
  }
  if (warnings.size() == commands.size()) {
    throw Error(ErrorKind::Usage, "the commands in it failed or never ran. Record it again",
                *arguments.gate.baseline);
  }
  for (const CommandSamples& one : baseline.commands) {
    const bool is_used = std::ranges::count(stored, &one) != 0;
    if (gate.limits.empty() || is_used || std::ranges::count(commands, one.command) != 0) continue;
    warnings.push_back(fmt::format("the baseline also has {}, which this run does not measure",
                                   quote(one.command)));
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
  if (arguments.gate.limits.empty()) return;
  if (!arguments.gate.baseline && arguments.options.commands.size() < 2) {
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

// Adds what the limits need to the events.
void plan_gate(StatArguments& arguments, const EventTable& table) {
  resolve_stat_limits(arguments.gate.limits, table);
  for (const GateLimit& limit : arguments.gate.limits) {
    if (is_process_metric(limit.name)) continue;
    if (arguments.choices.time_only) {
      throw Error(
          ErrorKind::Usage,
          fmt::format("--fail-above has a limit on {}, which is not counted with --time-only; "
                      "drop one of them",
                      limit.name));
    }
    arguments.choices.gated.push_back(limit.name);
  }
}

ExitStatus run_stat_command(StatArguments& arguments) {
  const CommonOptions& common = arguments.common;
  check_gate(arguments);
  const Topology topology = read_topology();
  topology.require_chip(common.backend.chip, ": `stat` runs programs on this machine only");
  arguments.choices.core = common.backend.core;
  if (arguments.duration) arguments.options.duration = Seconds(*arguments.duration);
  if (common.timeout) arguments.options.timeout = Seconds(*common.timeout);
  const EventTable table = load_host_events(topology, arguments.choices.cpu, common);
  // On other CPUs a raw id does not mean Apple's event, so Apple's names must not be applied.
  const EventTable nameless(unknown_chip());
  const EventTable& gate_events = topology.apple_silicon() ? table : nameless;
  plan_gate(arguments, gate_events);
  const std::vector<GateLimit>& limits = arguments.gate.limits;
  StatPlan plan = plan_stat(arguments.choices, topology, find_perf_pmus(), table);
  if (arguments.gate.baseline || common.batch.output) {
    plan.setting.machine = describe_machine(topology, plan.setting);
    arguments.options.watch_conditions = true;
  }

  Console console(common.quiet);
  std::optional<StatSamples> baseline;
  std::vector<std::string> warnings;
  if (arguments.gate.baseline) {
    baseline = load_baseline(*arguments.gate.baseline, plan.setting, console);
    warnings = check_baseline(arguments, *baseline, plan.setting, gate_events);
  }
  for (const std::string& warning : warnings) console.warning(warning);
  check_outputs(common);

  const auto judge = [&](const StatSamples& samples) {
    StatSummary summary = summarize_stat(samples, baseline ? &*baseline : nullptr);
    apply_limits(summary, limits, samples, baseline ? &*baseline : nullptr, gate_events);
    return summary;
  };
  StatOptions options = arguments.options;
  options.wants_more_runs = [&](const StatSamples& samples) {
    return !limits.empty() && gate_wants_more_runs(judge(samples));
  };
  options.check_countable = [&](const std::vector<std::string>& counted) {
    require_counted(limits, counted, gate_events);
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
  const bool gate_fails = report_gate(stat_gate_remarks(summary), console);
  const auto failed = [](const CommandSummary& one) { return one.failure.has_value(); };
  return gate_fails || std::ranges::any_of(summary.commands, failed) ? ExitStatus::SomeFailed
                                                                     : ExitStatus::Done;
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
  add_gate_options(command, arguments->gate, kWallTimeName);
  command.footer(
      "Quote each command with its arguments: m1pmu stat 'ls -l' 'ls -la'\n"
      "Or give one after two dashes: m1pmu stat -- ls -l");
  return [arguments] { return run_stat_command(*arguments); };
}

}  // namespace m1pmu

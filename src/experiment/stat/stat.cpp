#include "experiment/stat/stat.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <numeric>
#include <set>

#include "analysis/programs/gate.h"
#include "base/random.h"
#include "base/text.h"
#include "experiment/stat/machine.h"
#include "experiment/stat/reference.h"
#include "host/affinity.h"
#include "host/command_words.h"
#include "host/launcher.h"
#include "host/process.h"

namespace m1pmu {
namespace {

enum ProcessMetric : std::size_t { kWallTime, kPeakRss, kUserTime, kSystemTime, kFirstEventMetric };

constexpr Seconds kDefaultStatDuration{3};
constexpr std::uint64_t kFewestRunsByDefault = 10;
constexpr std::uint64_t kFewestRunsForADuration = kFewestRunsToJudge;
constexpr int kMostExtraSets = 4;
// After each run, the reference workloads run for this fraction of its CPU time.
constexpr double kReferenceShare = 0.1;

std::vector<Metric> stat_metrics(const std::vector<std::string>& events) {
  std::vector<Metric> metrics = {{"wall_time", MetricUnit::Seconds},
                                 {"peak_rss", MetricUnit::Bytes},
                                 {"user_time", MetricUnit::Seconds},
                                 {"system_time", MetricUnit::Seconds}};
  for (const std::string& name : events) metrics.push_back({name, MetricUnit::Count});
  return metrics;
}

std::string quoting_advice(const std::vector<std::string>& commands) {
  return "Each argument of `stat` is a whole command. If these are the words of one, put `--` "
         "before them, or quote them together: m1pmu stat " +
         printable(shell_quote(join_command(commands)));
}

std::optional<Failure> failure_of_run(const ProgramRun& run, const StatOptions& options) {
  switch (run.end) {
    case ProgramRun::End::NotStarted:
      return Failure{ErrorKind::Command, "cannot be started: " + errno_text(run.status)};
    case ProgramRun::End::TimedOut:
      return Failure{ErrorKind::Timeout, "a run did not end within --timeout"};
    case ProgramRun::End::Signalled:
      return Failure{ErrorKind::Command,
                     fmt::format("killed by signal {} ({})", run.status, strsignal(run.status))};
    case ProgramRun::End::Exited:
      break;
  }
  if (run.status == 0 || options.ignore_failure) return std::nullopt;
  return Failure{
      ErrorKind::Command,
      fmt::format("exited with status {}. {}--ignore-failure times it anyway", run.status,
                  options.show_output ? "" : "--show-output shows what it prints, and ")};
}

class StatSession {
 public:
  StatSession(const StatOptions& options, StatPlan plan, ProgramCounters& counters,
              Console& console)
      : options_(options), plan_(std::move(plan)), counters_(counters), console_(console) {
    outcome_.samples = {plan_.setting, stat_metrics(plan_.names), {}};
    for (const std::string& warning : plan_.warnings) console_.warning(warning);
  }

  StatOutcome run() {
    Launcher launcher(prepare_programs(), {plan_.setting.cpus, options_.show_output,
                                           options_.timeout, options_.watch_conditions});
    const Uncountable dropped = drop_uncountable(plan_, counters_, perf_options(launcher.parent()));
    outcome_.stopped = dropped.refusal;
    if (!dropped.names.empty()) {
      console_.note(
          fmt::format("not counted: {}. {}", fmt::join(dropped.names, ", "), dropped.reason));
    }
    try {
      if (options_.check_countable) options_.check_countable(plan_.countable_names());
    } catch (const Error&) {
      // The refusal is the cause, and names the remedy.
      if (outcome_.stopped) throw Error(*outcome_.stopped);
      throw;
    }
    split_passes(plan_, counters_, perf_options(launcher.parent()));
    if (plan_.passes.empty()) plan_.passes.emplace_back();
    outcome_.samples.setting.passes = plan_.passes.size();
    try {
      for (std::uint64_t i = 0; i < options_.warmup && any_command_left(); ++i) warm_up(launcher);
      if (options_.watch_conditions) {
        reference_.emplace();
        crowding_.emplace(plan_.setting.cpus.empty() ? allowed_cpus() : plan_.setting.cpus);
      }
      run_rounds(launcher);
      for (int set = 0; set < kMostExtraSets && wants_more_runs(); ++set) {
        console_.clear_progress();
        if (set == 0) console_.note("taking more runs, since these leave the result in doubt");
        run_rounds(launcher);
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Interrupted && error.kind() != ErrorKind::Access) throw;
      outcome_.stopped = error.failure();
    }
    console_.clear_progress();
    return outcome_;
  }

 private:
  std::vector<CommandSamples>& commands() { return outcome_.samples.commands; }

  std::size_t commands_left() {
    return std::count_if(commands().begin(), commands().end(),
                         [](const CommandSamples& command) { return !command.failure; });
  }
  bool any_command_left() { return commands_left() > 0; }

  bool wants_more_runs() const {
    return options_.wants_more_runs && options_.wants_more_runs(outcome_.samples);
  }

  void note_conditions(const ProgramRun& run, RunConditions& conditions) {
    const Seconds cpu_time = run.user_time + run.system_time;
    commands_time_ += cpu_time;
    conditions.asleep.push_back(whole_nanoseconds(run.tasks.asleep));
    conditions.awake.push_back(whole_nanoseconds(run.tasks.awake));
    conditions.runnable.push_back(whole_nanoseconds(run.tasks.runnable));
    conditions.wakeups.push_back(run.wakeups);
    std::optional<ScopedAffinity> same_cpus;
    if (!plan_.setting.cpus.empty()) same_cpus.emplace(plan_.setting.cpus);
    const Seconds budget = std::min(cpu_time, run.wall_time) * kReferenceShare;
    for (const auto& [name, time] : reference_->time(budget))
      conditions.reference[name].push_back(time);
  }

  void note_crowding() {
    if (crowding_) outcome_.samples.setting.crowding = crowding_->read(commands_time_);
  }

  PerfOptions perf_options(pid_t parent) const {
    return {
        .process = parent, .kernel = plan_.setting.kernel, .inherit = true, .enable_on_exec = true};
  }

  Executable program_for(const std::string& command) {
    if (options_.shell) return {"/bin/sh", {"sh", "-c", "--", command}};
    const auto [words, shell_syntax] = split_command(command);
    const std::optional<std::filesystem::path> path = find_program(words[0]);
    if (!path) {
      const bool is_path = words[0].find('/') != std::string::npos;
      std::string message =
          quote(words[0]) + (is_path
                                 ? " was not found, or is not an executable file"
                                 : " was not found on PATH. Built-ins and variables need --shell");
      if (is_path && shell_syntax == words[0]) {
        message += ". For the shell's meaning, add --shell";
      } else if (words[0].find(' ') != std::string::npos) {
        message += ". After `--` come the words of one command, with no quotes around them all";
      } else if (words.size() == 1 && &command != &options_.commands.front()) {
        message += ". " + quoting_advice(options_.commands);
      }
      throw Error(ErrorKind::Command, message);
    }
    if (shell_syntax) {
      console_.warning(
          fmt::format("{} gets {}. For the shell's meaning, add --shell", quote(words[0]),
                      shell_syntax == "\n" ? "the lines below it as arguments"
                                           : quote(*shell_syntax) + " as an argument"));
    }
    return {*path, words};
  }

  std::vector<Executable> prepare_programs() {
    std::vector<Executable> programs;
    for (const std::string& text : options_.commands) {
      CommandSamples& command = commands().emplace_back(CommandSamples{.command = text});
      command.metrics.resize(outcome_.samples.metrics.size());
      try {
        programs.push_back(program_for(text));
      } catch (const Error& error) {
        command.failure = error.failure();
        programs.emplace_back();
      }
    }
    return programs;
  }

  ProgramRun launch(Launcher& launcher, std::size_t index) {
    const ProgramRun run = launcher.run(index);
    commands()[index].failure = failure_of_run(run, options_);
    if (run.left_processes && left_processes_.insert(index).second) {
      console_.note(
          quote(commands()[index].command) +
          " leaves processes running. They are killed after each run, and their time is "
          "not measured. To include it, make the command wait for them (`wait` in a shell)");
    }
    return run;
  }

  void warm_up(Launcher& launcher) {
    for (std::size_t i = 0; i < commands().size(); ++i) {
      if (!commands()[i].failure) launch(launcher, i);
    }
  }

  // The progress of a set of runs, which is 1 or more when the set is done.
  double share_done(std::uint64_t rounds, Seconds spent) {
    const double by_runs = static_cast<double>(rounds) / options_.runs.value_or(limits::kSamples);
    if (options_.runs && !options_.duration) return by_runs;
    const double fewest = options_.duration ? kFewestRunsForADuration : kFewestRunsByDefault;
    const Seconds allowed = options_.duration.value_or(kDefaultStatDuration) * commands_left();
    return std::max(by_runs, std::min(spent / allowed, static_cast<double>(rounds) / fewest));
  }

  void run_rounds(Launcher& launcher) {
    constexpr std::size_t kProgressSteps = 100;
    const auto start = std::chrono::steady_clock::now();
    Random random(options_.seed);
    std::vector<std::size_t> order(commands().size());
    std::iota(order.begin(), order.end(), 0);
    std::optional<std::size_t> step_shown;
    for (std::uint64_t round = 0; any_command_left(); ++round) {
      const double done = share_done(round, std::chrono::steady_clock::now() - start);
      if (done >= 1) return note_crowding();
      const auto step = static_cast<std::size_t>(done * kProgressSteps);
      if (std::exchange(step_shown, step) != step) {
        if (!options_.show_output) console_.progress(step, kProgressSteps, count_of(round, "run"));
        note_crowding();
      }
      // Each random order is followed by its reverse, so that neither drift nor position favours a
      // command.
      round % 2 == 0 ? random.shuffle(order) : std::reverse(order.begin(), order.end());
      for (const std::size_t command : order) run_once(launcher, command);
    }
  }

  void run_once(Launcher& launcher, std::size_t index) {
    CommandSamples& command = commands()[index];
    for (const CountedGroup& pass : plan_.passes) {
      if (command.failure) return;
      std::vector<const CountedGroup*> groups;
      for (const CountedGroup* group : {&pass, &std::as_const(plan_.software)}) {
        if (group->empty()) continue;
        const PerfOptions options = perf_options(launcher.parent());
        if (const int error = counters_.open(*group, options)) throw perf_error(error, options);
        groups.push_back(group);
      }
      const ProgramRun run = launch(launcher, index);
      const std::vector<std::optional<PerfReading>> readings = counters_.finish();
      command.metrics[kWallTime].values.push_back(run.wall_time.count());
      command.metrics[kPeakRss].values.push_back(static_cast<double>(run.peak_rss_bytes));
      command.metrics[kUserTime].values.push_back(run.user_time.count());
      command.metrics[kSystemTime].values.push_back(run.system_time.count());
      for (std::size_t i = 0; i < groups.size(); ++i)
        add_counts(*groups[i], readings[i], run, command);
      if (reference_) note_conditions(run, command.conditions);
    }
    ++command.runs;
  }

  // Counts are never scaled. If an event could count for only part of the time, as when the program
  // ran on another type of core, the two times record how much was covered.
  static void add_counts(const CountedGroup& group, const std::optional<PerfReading>& reading,
                         const ProgramRun& run, CommandSamples& command) {
    const bool ran = reading && reading->running_ns > 0;
    const std::chrono::duration<double, std::nano> busy = run.user_time + run.system_time;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::optional<std::size_t> name = group[i].name;
      if (!name) continue;
      MetricSamples& metric = command.metrics[kFirstEventMetric + *name];
      metric.time_wanted += ran ? static_cast<double>(reading->enabled_ns) : busy.count();
      if (!ran) continue;
      metric.time_counted += static_cast<double>(reading->running_ns);
      metric.values.push_back(static_cast<double>(reading->counts[i]));
    }
  }

  const StatOptions& options_;
  StatPlan plan_;
  ProgramCounters& counters_;
  Console& console_;
  StatOutcome outcome_;
  std::optional<ReferenceWorkloads> reference_;
  std::optional<CrowdingMeter> crowding_;
  Seconds commands_time_{};               // the CPU time of the measured runs
  std::set<std::size_t> left_processes_;  // the commands already reported for leaving processes
};

}  // namespace

StatOutcome run_stat(const StatOptions& options, StatPlan plan, ProgramCounters& counters,
                     Console& console) {
  return StatSession(options, std::move(plan), counters, console).run();
}

}  // namespace m1pmu

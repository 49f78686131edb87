#include "analysis/programs/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace m1pmu {
namespace {

std::map<std::string, std::string> facts_of_setting(const StatSetting& setting) {
  std::map<std::string, std::string> facts = setting.machine;
  facts["chip"] = setting.chip;
  facts["core"] = setting.core;
  facts["CPUs used"] =
      setting.cpus.empty() ? "any" : fmt::format("{}", fmt::join(setting.cpus, ","));
  facts["--kernel"] = setting.kernel ? "on" : "off";
  return facts;
}

GateFigure figure_of_ratio(GateMeasure measure, const TimeRatio& ratio) {
  return {measure, {ratio.value - 1, Interval{ratio.range.low - 1, ratio.range.high - 1}}};
}

GateFigure choose_figure(const CommandSummary& command, double limit) {
  if (const std::optional<OccasionChange>& change = command.since_stored) {
    const Interval& wall = change->wall.range;
    const bool wall_decides =
        wall.low > 1 + limit || (wall.high <= 1 + limit && change->more_parallel);
    return wall_decides || !change->cpu_and_sleep
               ? figure_of_ratio(GateMeasure::WallTime, change->wall)
               : figure_of_ratio(GateMeasure::CpuAndSleep, *change->cpu_and_sleep);
  }
  const MetricSummary& wall = command.metrics.front().value();
  const double before = wall.baseline.value();
  GateFigure figure{.change = {wall.delta->value / before}};
  if (const std::optional<Interval>& interval = wall.delta->interval) {
    figure.change.interval = {interval->low / before, interval->high / before};
  }
  return figure;
}

GateVerdict verdict_of_figure(const CommandSummary& command, double limit) {
  const HodgesLehmann& change = command.figure->change;
  const bool by_sum = command.figure->measure == GateMeasure::CpuAndSleep;
  if (change.interval && change.interval->low > limit) {
    return by_sum && command.since_stored->more_parallel ? GateVerdict::Undecided
                                                         : GateVerdict::Fail;
  }
  const bool in_doubt = change.value > limit || (by_sum && command.since_stored->less_parallel);
  return in_doubt ? GateVerdict::Undecided : GateVerdict::Pass;
}

bool wall_time_wants_more_runs(const CommandSummary& command, GateVerdict verdict, double limit) {
  if (verdict == GateVerdict::Fail) return false;
  const HodgesLehmann& change = command.figure->change;
  if (const std::optional<OccasionChange>& stored = command.since_stored) {
    // More runs do not narrow the uncertainty of the drift, so they help only if the change exceeds
    // the limit even with the largest drift.
    const double least = (1 + change.value) * stored->drift.value / stored->drift.range.high;
    return verdict == GateVerdict::Undecided && least > 1 + limit;
  }
  // Noise can pull the estimate of a slower command under the limit.
  return (change.interval ? change.interval->high : change.value) > limit;
}

GateCheck wall_time_check(const CommandSummary& command, double before, double limit) {
  const HodgesLehmann& change = command.figure->change;
  const GateVerdict verdict = verdict_of_figure(command, limit);
  GateCheck check{
      {std::string(kWallTimeName), limit}, verdict, before, before * (1 + change.value)};
  if (change.interval) check.rise = {before * change.interval->low, before * change.interval->high};
  check.wants_more_runs = wall_time_wants_more_runs(command, verdict, limit);
  return check;
}

}  // namespace

std::vector<const CommandSamples*> match_baseline(const std::vector<std::string>& commands,
                                                  const StatSamples& baseline) {
  const std::vector<CommandSamples>& stored = baseline.commands;
  std::vector<const CommandSamples*> matches;
  matches.reserve(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i) {
    // If joined recordings have the command more than once, use the latest.
    const auto same = std::find_if(stored.rbegin(), stored.rend(), [&](const CommandSamples& one) {
      return one.command == commands[i];
    });
    const CommandSamples* match = same == stored.rend() ? nullptr : &*same;
    if (!match && i < stored.size() &&
        std::count(commands.begin(), commands.end(), stored[i].command) == 0) {
      match = &stored[i];
    }
    matches.push_back(match && !match->failure && match->runs > 0 ? match : nullptr);
  }
  return matches;
}

std::vector<const CommandSamples*> reference_commands(const StatSamples& samples,
                                                      const StatSamples* baseline) {
  std::vector<std::string> texts;
  std::vector<const CommandSamples*> firsts;
  for (const CommandSamples& command : samples.commands) {
    texts.push_back(command.command);
    firsts.push_back(firsts.empty() ? nullptr : samples.commands.data());
  }
  return baseline ? match_baseline(texts, *baseline) : firsts;
}

std::vector<std::string> machine_differences(const StatSetting& then, const StatSetting& now) {
  std::map<std::string, std::pair<std::string, std::string>> facts;
  for (const auto& [name, value] : facts_of_setting(then)) facts[name].first = value;
  for (const auto& [name, value] : facts_of_setting(now)) facts[name].second = value;
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  std::vector<std::string> differences;
  for (const auto& [name, values] : facts) {
    if (values.first == values.second) continue;
    differences.push_back(
        fmt::format("{}: {} then, {} now", name, shown(values.first), shown(values.second)));
  }
  return differences;
}

void apply_gate(StatSummary& summary, double limit) {
  summary.gated = true;
  summary.limit = limit;
  for (CommandSummary& command : summary.commands) {
    const std::optional<MetricSummary>& wall = command.metrics.front();
    if (!wall || !wall->baseline) continue;
    command.figure = choose_figure(command, limit);
    command.checks.push_back(wall_time_check(command, *wall->baseline, limit));
    command.verdict = worst_verdict(command.checks);
  }
}

bool gate_wants_more_runs(const StatSummary& summary) {
  return std::ranges::any_of(summary.commands, [](const CommandSummary& command) {
    return command.verdict != GateVerdict::Fail &&
           std::ranges::any_of(command.checks, &GateCheck::wants_more_runs);
  });
}

}  // namespace m1pmu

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

// Stored runs did not take turns with the new ones, so other work slowed the two unequally. This
// says whether waiting for a CPU, then or now, could put the change on the other side of the limit.
bool crowding_could_decide(const StatSummary& summary, const CpuTimeChange& cpu, double excess) {
  return excess > 0 ? excess < cpu.after * summary.setting.crowding
                    : -excess < cpu.before * summary.baseline_crowding;
}

double allowed_change(const StatSummary& summary, const MetricSummary& wall) {
  return *summary.limit * wall.baseline.value_or(0);
}

void judge_command(const StatSummary& summary, const MetricSummary& wall, CommandSummary& command) {
  const double allowed = allowed_change(summary, wall);
  const double excess = wall.delta->value - allowed;
  const std::optional<CpuTimeChange>& cpu = command.reference->cpu_time;
  command.judged_by_cpu_time = cpu && crowding_could_decide(summary, *cpu, excess);
  const HodgesLehmann& change = command.judged_by_cpu_time ? cpu->change : *wall.delta;
  if (change.interval && change.interval->low > allowed) {
    command.verdict = GateVerdict::Fail;
  } else {
    command.verdict =
        excess > 0 || change.value > allowed ? GateVerdict::Undecided : GateVerdict::Pass;
  }
}

}  // namespace

std::vector<const CommandSamples*> match_baseline(const std::vector<std::string>& commands,
                                                  const StatSamples& baseline) {
  const std::vector<CommandSamples>& stored = baseline.commands;
  std::vector<const CommandSamples*> matches;
  matches.reserve(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i) {
    // Of recordings that were joined, the latest counts.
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
  summary.limit = limit;
  for (CommandSummary& command : summary.commands) {
    const std::optional<MetricSummary>& wall = command.metrics.front();
    if (wall && wall->delta) judge_command(summary, *wall, command);
  }
}

bool gate_wants_more_runs(const StatSummary& summary) {
  return std::ranges::any_of(summary.commands, [&](const CommandSummary& command) {
    if (command.verdict != GateVerdict::Pass) return command.verdict == GateVerdict::Undecided;
    // Noise can pull the estimate of a slower command under the limit. Against stored runs, whose
    // noise stays, more runs would seldom narrow the interval enough.
    const MetricSummary& wall = command.metrics.front().value();
    return !summary.against_baseline && wall.delta->interval &&
           wall.delta->interval->high > allowed_change(summary, wall);
  });
}

}  // namespace m1pmu

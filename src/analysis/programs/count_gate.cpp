#include "analysis/programs/count_gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/programs/gate.h"
#include "analysis/programs/stat_metrics.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// The canonical names of the counts that a limit is worked out from.
std::vector<std::string> counts_behind(const GateLimit& limit, const EventTable& table) {
  std::vector<std::string> names = {limit.name};
  if (names_metric(table, limit.name)) names = metrics_named(table, limit.name).at(0).events;
  for (std::string& name : names) name = canonical_event_name(name, table);
  return names;
}

// Whether it grows when the machine slows down.
bool grows_with_time(const GateLimit& limit, const EventTable& table) {
  return std::ranges::any_of(counts_behind(limit, table), [](const std::string& name) {
    const std::string upper = to_upper(name);
    const auto has = [&](std::string_view word) { return upper.find(word) != upper.npos; };
    return has("_TIME") || has("CYCLE") || has("CLOCK") || has("STALL");
  });
}

// The allowance for drift since the baseline was stored. Commands of one invocation need none,
// because their runs alternate and so see the same machine.
Allowance allowance_since_stored(const GateLimit& limit, const CommandSummary& command,
                                 const EventTable& table) {
  Allowance allowance{.drift = usual_drift(limit.name)};
  if (command.since_stored && grows_with_time(limit, table)) {
    allowance.drift =
        std::max(allowance.drift, (1 + limit.rise) * command.since_stored->drift.range.high - 1);
  }
  return allowance;
}

std::string stat_name_of(const std::string& text, const EventTable& table) {
  if (is_process_metric(to_lower(text))) return to_lower(text);
  const bool has_names = table.chip() != unknown_chip();
  if (const std::optional<GenericEvent> generic = find_generic_event(text)) {
    const bool needs_stand_in = has_names && !table.find(generic->name);
    const std::optional<Event> stand_in =
        needs_stand_in ? table.stand_in_for(*generic) : std::nullopt;
    return stand_in ? stand_in->label() : generic->name;
  }
  const std::optional<EventId> raw = parse_event_id(text);
  return raw && !has_names ? to_string(*raw) : table.resolve(text).label();
}

}  // namespace

bool is_process_metric(std::string_view name) {
  return name == kWallTimeName || name == "peak_rss" || name == "user_time" ||
         name == "system_time";
}

void resolve_stat_limits(std::vector<GateLimit>& limits, const EventTable& table) {
  for (GateLimit& limit : limits) {
    if (!resolve_metric_limit(limit, table)) limit.name = stat_name_of(limit.name, table);
  }
  refuse_repeated_limits(limits);
}

void require_counted(const std::vector<GateLimit>& limits, const std::vector<std::string>& counted,
                     const EventTable& table) {
  for (const GateLimit& limit : limits) {
    if (is_process_metric(limit.name)) continue;
    for (const std::string& needed : counts_behind(limit, table)) {
      const auto is_it = [&](const std::string& name) {
        return canonical_event_name(name, table) == needed;
      };
      if (std::ranges::any_of(counted, is_it)) continue;
      throw Error(
          ErrorKind::Usage,
          fmt::format("--fail-above could never fail on {}, which is not counted here. Gate "
                      "on something else, or run on a machine that counts it",
                      limit.name));
    }
  }
}

std::optional<GatedRuns> stat_runs(const GateLimit& limit, const StatSamples& samples,
                                   const CommandSamples& command, const EventTable& table) {
  std::map<std::string, const MetricSamples*> counted;
  for (std::size_t i = 0; i < samples.metrics.size(); ++i) {
    const MetricSamples& one = command.metrics[i];
    if (one.values.empty() || one.partial()) continue;
    counted.emplace(canonical_event_name(samples.metrics[i].name, table), &one);
  }
  std::map<std::string, const std::vector<double>*> values;
  std::size_t rounds = std::numeric_limits<std::size_t>::max();
  for (const std::string& name : counts_behind(limit, table)) {
    if (!counted.contains(name)) return std::nullopt;
    values[name] = &counted.at(name)->values;
    rounds = std::min(rounds, values[name]->size());
  }
  if (!names_metric(table, limit.name)) {
    const std::vector<double>& runs = *values.begin()->second;
    return GatedRuns{median(runs), runs};
  }
  const MetricEvaluator metric(table, samples.setting.core, {limit.name});
  const auto evaluate = [&](const auto& pick) {
    const auto count = [&](const std::string& name, const MetricDefinition&) {
      const auto found = values.find(canonical_event_name(name, table));
      return found == values.end() ? std::nullopt
                                   : std::optional(MetricEvaluator::Count{pick(*found->second)});
    };
    return metric.evaluate(count).value(limit.name);
  };
  const std::optional<double> value = evaluate(median);
  GatedRuns gated{value.value_or(0)};
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::optional<double> one = evaluate(
        [&](const std::vector<double>& runs) { return runs[round * runs.size() / rounds]; });
    if (one) gated.runs.push_back(*one);
  }
  return !value || gated.runs.empty() ? std::nullopt : std::optional(std::move(gated));
}

void apply_limits(StatSummary& summary, const std::vector<GateLimit>& limits,
                  const StatSamples& samples, const StatSamples* baseline,
                  const EventTable& table) {
  summary.gated = !limits.empty();
  const std::vector<const CommandSamples*> references = reference_commands(samples, baseline);
  for (const GateLimit& limit : limits) {
    if (limit.name == kWallTimeName) {
      apply_gate(summary, limit.rise);
      continue;
    }
    for (std::size_t i = 0; i < summary.commands.size(); ++i) {
      CommandSummary& command = summary.commands[i];
      if (references[i] == nullptr || references[i]->failure || command.failure) continue;
      command.checks.push_back(check_limit(
          limit, stat_runs(limit, baseline ? *baseline : samples, *references[i], table),
          stat_runs(limit, samples, samples.commands[i], table),
          baseline ? allowance_since_stored(limit, command, table) : Allowance{}));
      command.verdict = worst_verdict(command.checks);
    }
  }
}

}  // namespace m1pmu

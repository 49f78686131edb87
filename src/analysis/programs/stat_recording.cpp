#include "analysis/programs/stat_recording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"

namespace m1pmu {
namespace {

// The keys of Source::machine that hold the rest of a StatSetting.
constexpr const char* kCpusKey = "cpus";
constexpr const char* kKernelEventsKey = "kernel_events";
constexpr const char* kCrowdingKey = "crowding";
constexpr const char* kPassesKey = "passes";

std::string stored_unit(MetricUnit unit) {
  return unit == MetricUnit::Seconds ? "ns" : unit == MetricUnit::Bytes ? "bytes" : "";
}

MetricUnit unit_of_stored(std::string_view unit) {
  return unit == "ns"      ? MetricUnit::Seconds
         : unit == "bytes" ? MetricUnit::Bytes
                           : MetricUnit::Count;
}

double stored_per_unit(MetricUnit unit) { return unit == MetricUnit::Seconds ? 1e9 : 1; }

Source source_of_setting(const StatSetting& setting) {
  Source source = source_of_place(setting);
  source.machine[kPassesKey] = std::to_string(setting.passes);
  source.machine[kCrowdingKey] = fmt::format("{:.2f}", setting.crowding);
  return source;
}

StatSetting setting_of_source(const Source& source) {
  StatSetting setting{.chip = source.chip == kOtherChip ? "" : source.chip,
                      .core = source.core == kAnyCore ? "" : source.core,
                      .machine = source.machine};
  const auto take = [&](const char* key) {
    const auto node = setting.machine.extract(key);
    return node ? node.mapped() : std::string();
  };
  const std::string cpus = take(kCpusKey);
  for (const std::string_view cpu : split(cpus, ',')) {
    if (const auto number = parse_unsigned(cpu)) setting.cpus.push_back(static_cast<int>(*number));
  }
  setting.kernel = take(kKernelEventsKey) == "yes";
  setting.passes = parse_unsigned(take(kPassesKey)).value_or(1);
  setting.crowding = parse_real(take(kCrowdingKey)).value_or(0);
  return setting;
}

}  // namespace

Source source_of_place(const StatSetting& setting) {
  Source source{.backend = "perf",
                .chip = setting.chip.empty() ? std::string(kOtherChip) : setting.chip,
                .core = setting.core.empty() ? std::string(kAnyCore) : setting.core,
                .machine = setting.machine};
  source.machine[kCpusKey] = fmt::format("{}", fmt::join(setting.cpus, ","));
  source.machine[kKernelEventsKey] = setting.kernel ? "yes" : "no";
  return source;
}

Recording record_stat(const StatSamples& samples) {
  Recording recording{source_of_setting(samples.setting), {}};
  std::set<std::string> names;
  for (const CommandSamples& command : samples.commands) {
    Entry& entry = recording.entries.emplace_back(
        Entry{.kind = ProgramEntry{samples.asked_metrics, {}, command.conditions},
              .name = command.command,
              .text = command.command,
              .tally = {command.runs},
              .failure = command.failure});
    // Under one header, a second entry of one name would replace the first.
    for (int use = 2; !names.insert(entry.name).second; ++use) {
      entry.name = fmt::format("{}~{}", command.command, use);
    }
    for (std::size_t i = 0; i < command.metrics.size(); ++i) {
      const Metric& about = samples.metrics[i];
      const MetricSamples& metric = command.metrics[i];
      ProgramSeries& series = entry.as<ProgramEntry>().series.emplace_back(ProgramSeries{
          about.name, stored_unit(about.unit), {}, metric.time_wanted, metric.time_counted});
      for (const double value : metric.values) {
        series.samples.push_back(std::llround(value * stored_per_unit(about.unit)));
      }
    }
  }
  return recording;
}

std::optional<StatSamples> recorded_stat(const Recording& recording) {
  StatSamples samples{
      setting_of_source(recording.source), {{"wall_time", MetricUnit::Seconds}}, {}};
  // Recordings that were joined need not have counted the same things.
  std::map<std::string, std::size_t> places = {{samples.metrics.front().name, 0}};
  for (const Entry& entry : recording.entries) {
    const auto* program = std::get_if<ProgramEntry>(&entry.kind);
    if (program == nullptr) continue;
    CommandSamples& command =
        samples.commands.emplace_back(CommandSamples{entry.text.empty() ? entry.name : entry.text,
                                                     entry.failure,
                                                     entry.tally.runs,
                                                     {},
                                                     program->conditions});
    for (const ProgramSeries& series : program->series) {
      const auto [place, fresh] = places.try_emplace(series.name, samples.metrics.size());
      const MetricUnit unit = unit_of_stored(series.unit);
      if (fresh) samples.metrics.push_back({series.name, unit});
      command.metrics.resize(samples.metrics.size());
      MetricSamples& metric = command.metrics[place->second];
      metric = {{}, series.time_wanted, series.time_counted};
      for (const std::uint64_t value : series.samples) {
        metric.values.push_back(static_cast<double>(value) / stored_per_unit(unit));
      }
    }
    std::vector<std::string>& asked = samples.asked_metrics;
    for (const std::string& name : program->metrics) {
      if (std::count(asked.begin(), asked.end(), name) == 0) asked.push_back(name);
    }
  }
  if (samples.commands.empty()) return std::nullopt;
  for (CommandSamples& command : samples.commands) command.metrics.resize(samples.metrics.size());
  return samples;
}

}  // namespace m1pmu

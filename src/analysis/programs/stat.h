#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/gates/check.h"
#include "analysis/metrics/metrics.h"
#include "analysis/programs/occasions.h"
#include "analysis/rates/hodges_lehmann.h"
#include "base/error.h"
#include "recording/recording.h"

namespace m1pmu {

inline constexpr std::string_view kWallTimeName = "wall_time";

enum class MetricUnit { Seconds, Bytes, Count };

struct Metric {
  std::string name;
  MetricUnit unit = MetricUnit::Count;
};

// One metric over the runs of one command.
struct MetricSamples {
  std::vector<double> values;  // of the runs in which it was counted at all; never scaled
  double time_wanted = 0;      // for an event, how long the command ran
  double time_counted = 0;     // how much of that time the event had a counter

  bool partial() const;
};

struct CommandSamples {
  std::string command;
  std::optional<Failure> failure;
  std::size_t runs = 0;
  std::vector<MetricSamples> metrics;
  RunConditions conditions;  // set only for runs that are stored, or compared with stored ones
};

inline constexpr const char* kOnlineCpusFact = "online_cpus";  // a key of StatSetting::machine

// Where and how the commands ran.
struct StatSetting {
  std::string chip;  // empty on other CPUs
  std::string core;  // empty where no type was chosen
  std::vector<int> cpus;
  bool kernel = false;  // whether events include the kernel's work
  std::size_t passes = 1;
  // The rest is set only for runs that are stored, or compared with stored ones.
  std::map<std::string, std::string> machine;  // as in a Source
  // How long other work may have made a task wait for a CPU, for each second that it ran.
  double crowding = 0;
};

struct StatSamples {
  StatSetting setting;
  std::vector<Metric> metrics;  // wall time is the first
  std::vector<CommandSamples> commands;
  std::vector<std::string> asked_metrics;  // the shares and ratios to work out, by name
};

struct MetricSummary {
  double mean = 0;
  std::optional<double> stddev;  // nothing for a single run
  double median = 0;
  double min = 0;
  double max = 0;
  std::size_t outliers = 0;
  double coverage = 1;  // the share of the command's time in which it was counted

  // The change from the command's reference. It is set only if both were counted the whole time.
  std::optional<HodgesLehmann> delta;
  // The reference's median. It is unset if the reference has so many zeros that a ratio to it has
  // no upper bound.
  std::optional<double> baseline;

  bool partial() const { return coverage < 1; }
};

// What a command is compared with: the first command, or its stored runs.
struct ReferenceCommand {
  std::string command;
  std::vector<std::optional<MetricSummary>> metrics;
  std::optional<MetricReport> report;
};

enum class GateMeasure { WallTime, CpuAndSleep };

// The figure that decided a verdict.
struct GateFigure {
  GateMeasure measure = GateMeasure::WallTime;
  HodgesLehmann change;  // 0.05 for 5% slower
};

struct CommandSummary {
  std::string command;
  std::optional<Failure> failure;
  std::size_t runs = 0;
  std::vector<std::optional<MetricSummary>> metrics;  // nothing where it was not counted
  std::optional<ReferenceCommand> reference;
  std::optional<MetricReport> report;  // its shares and ratios
  std::vector<GateCheck> checks;
  std::optional<GateVerdict> verdict;  // the worst verdict of `checks`
  std::optional<GateFigure> figure;    // set if wall time was checked
  std::optional<OccasionChange> since_stored;

  const MetricReport* report_before() const {
    return reference && reference->report ? &*reference->report : nullptr;
  }
};

struct StatSummary {
  StatSetting setting;
  std::vector<Metric> metrics;
  std::vector<CommandSummary> commands;
  bool against_baseline = false;
  bool gated = false;                 // by --fail-above
  std::optional<double> limit;        // its limit on wall time
  std::vector<std::string> warnings;  // about the baseline
};

// A command that is the same as the first has at most a 5% chance that any of its metrics is
// called different. With a baseline, each command is compared with its stored runs instead.
StatSummary summarize_stat(const StatSamples& samples, const StatSamples* baseline = nullptr);

}  // namespace m1pmu

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/shift.h"
#include "base/error.h"

namespace m1pmu {

enum class MetricUnit { Seconds, Bytes, Count };

struct Metric {
  std::string name;
  MetricUnit unit = MetricUnit::Count;
};

// One metric over the runs of one command.
struct MetricSamples {
  std::vector<double> values;  // of the runs in which it was counted at all; never scaled
  double time_wanted = 0;      // for an event: how long the command ran,
  double time_counted = 0;     // and how much of that it was counted
};

struct CommandSamples {
  std::string command;
  std::optional<Failure> failure;
  std::size_t runs = 0;
  std::vector<MetricSamples> metrics;
};

// Where and how the commands ran.
struct StatSetting {
  std::string chip;  // empty on other CPUs
  std::string core;  // empty where no type was chosen
  std::vector<int> cpus;
  bool kernel = false;  // whether events include the kernel's work
  std::size_t passes = 1;
};

struct StatSamples {
  StatSetting setting;
  std::vector<Metric> metrics;  // wall time is the first
  std::vector<CommandSamples> commands;
};

struct MetricSummary {
  double mean = 0;
  std::optional<double> stddev;  // nothing for a single run
  double median = 0;
  double min = 0;
  double max = 0;
  std::size_t outliers = 0;
  double coverage = 1;  // the share of the command's time in which it was counted

  // Against the first command. There is none unless both were counted throughout.
  std::optional<Shift> delta;
  std::optional<double> baseline;  // its median, unless that is 0

  bool partial() const { return coverage < 1; }
};

struct CommandSummary {
  std::string command;
  std::optional<Failure> failure;
  std::size_t runs = 0;
  std::vector<std::optional<MetricSummary>> metrics;  // nothing where it was not counted
};

struct StatSummary {
  StatSetting setting;
  std::vector<Metric> metrics;
  std::vector<CommandSummary> commands;
};

// A command that is the same as the first has at most a 5% chance that any of its metrics is
// called different.
StatSummary summarize_stat(const StatSamples& samples);

}  // namespace m1pmu

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/programs/stat.h"
#include "chip/events.h"
#include "host/perf_event.h"
#include "host/topology.h"

namespace m1pmu {

struct StatChoices {
  std::optional<CoreType> core;
  std::optional<int> cpu;
  std::optional<std::string> events;  // a comma-separated list; nothing for the default one
  bool kernel = false;
  bool time_only = false;
  bool topdown = false;
  std::vector<std::string> gated;  // further events and metrics, which a gate needs
};

struct CountedEvent {
  PerfEvent perf;
  std::optional<std::size_t> name;  // its index in StatPlan::names; nothing for padding
  bool in_every_pass = false;
};

// Events that perf counts together or not at all, in the order in which they must be opened.
using CountedGroup = std::vector<CountedEvent>;

// Where programs are to run, and how their events are to be counted.
struct StatPlan {
  StatSetting setting;
  // All that were asked for; one in no group cannot be counted here.
  std::vector<std::string> names;
  std::vector<CountedGroup> passes;  // groups of hardware events; a program runs once for each
  CountedGroup software;             // the kernel's own events, which need no counter
  std::vector<std::string> warnings;
  std::vector<std::string> metrics;  // the shares and ratios that were asked for

  // Those of `names` that are in a group, in the same order.
  std::vector<std::string> countable_names() const;
};

// Throws Usage.
StatPlan plan_stat(const StatChoices& choices, const Topology& topology,
                   const std::vector<PerfPmu>& pmus, const EventTable& table);

}  // namespace m1pmu

#include "experiment/stat/machine.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {

std::map<std::string, std::string> describe_machine(const Topology& topology,
                                                    const StatSetting& setting) {
  const std::optional<int> first =
      setting.cpus.empty() ? std::nullopt : std::optional(setting.cpus.front());
  std::map<std::string, std::string> facts = topology.identity(topology.choose_cpu({}, first));
  facts.erase("cpu");
  facts["online_cpus"] = std::to_string(topology.online().size());
  // Where there is no MIDR, only this tells one processor from another.
  const std::string cpuinfo = read_system_file("/proc/cpuinfo").value_or("");
  if (const auto name = find_field(cpuinfo, "model name", ':')) facts["processor"] = *name;
  return facts;
}

double read_crowding() {
  static const auto cpus = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  // "0.20 0.18 0.12 3/80 11206": three of 80 tasks can run now.
  const std::string load = read_system_file("/proc/loadavg").value_or("");
  const std::string_view start = std::string_view(load).substr(0, load.find('/'));
  const double runnable = parse_real(start.substr(start.rfind(' ') + 1)).value_or(0);
  return std::max(0.0, runnable / cpus - 1);
}

}  // namespace m1pmu

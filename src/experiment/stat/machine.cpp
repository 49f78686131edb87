#include "experiment/stat/machine.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "host/system_files.h"
#include "host/task_watch.h"

namespace m1pmu {
namespace {

// The unit of /proc/stat.
Seconds clock_tick() { return Seconds(1) / sysconf(_SC_CLK_TCK); }

}  // namespace

std::map<std::string, std::string> describe_machine(const Topology& topology,
                                                    const StatSetting& setting) {
  const std::optional<int> first =
      setting.cpus.empty() ? std::nullopt : std::optional(setting.cpus.front());
  std::map<std::string, std::string> facts = topology.identity(topology.choose_cpu({}, first));
  facts.erase("cpu");
  facts[kOnlineCpusFact] = std::to_string(topology.online().size());
  // On a machine without a MIDR, only the model name tells one processor from another.
  const std::string cpuinfo = read_system_file("/proc/cpuinfo").value_or("");
  if (const auto name = find_field(cpuinfo, "model name", ':')) facts["processor"] = *name;
  return facts;
}

CrowdingMeter::CrowdingMeter(std::vector<int> cpus)
    : cpus_(std::move(cpus)), start_(read_totals()) {}

CrowdingMeter::CpuTotals CrowdingMeter::read_totals() const {
  // "cpu3 user nice system idle iowait irq softirq steal ..."
  enum Column : std::size_t { kName = 0, kIdle = 4, kIoWait = 5 };
  CpuTotals totals{.own = thread_cpu_time(), .at = std::chrono::steady_clock::now()};
  const std::string text = read_system_file("/proc/stat").value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("cpu")) break;
    const std::vector<std::string_view> words = split_words(line);
    const std::optional<std::uint64_t> cpu = parse_unsigned(words[kName].substr(3));
    if (!cpu || words.size() <= kIoWait || std::ranges::count(cpus_, static_cast<int>(*cpu)) == 0)
      continue;
    const auto time = [&](Column column) {
      return clock_tick() * parse_real(words[column]).value_or(0);
    };
    totals.idle += time(kIdle) + time(kIoWait);
  }
  return totals;
}

// A task waits only while other work or a hypervisor has a CPU, so their CPU time is an upper bound
// on the waits. The number of runnable tasks would give a closer estimate but no bound, since their
// priorities differ.
double CrowdingMeter::read(Seconds commands_time) const {
  const CpuTotals now = read_totals();
  const Seconds rounding = 2 * clock_tick();
  const Seconds busy = (now.at - start_.at) * cpus_.size() - (now.idle - start_.idle);
  const Seconds other_work = busy + rounding - commands_time - (now.own - start_.own);
  return std::max(0.0, other_work / std::max(commands_time, Seconds(0.001)));
}

}  // namespace m1pmu

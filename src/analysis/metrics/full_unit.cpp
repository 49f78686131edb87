#include "analysis/metrics/full_unit.h"

#include <algorithm>
#include <utility>

namespace m1pmu {
namespace {

// A unit counts as full from this fraction of its slots. Even a saturated one reads under 100%,
// because of the start and end of a call, and of uops that can use only one of its pipes.
constexpr double kFullUnit = 0.9;
// The counters are not all read at the same instant, so a full unit may read up to 102%.
constexpr double kMostIssued = 1.02;

// Whether a unit is full, where only its mapped uops were counted. Those overstate the issued uops:
// they include eliminated moves, and both halves of a fused pair. A core at its width that maps
// more than the pipes could take must be eliminating some, so the unit is not blamed.
bool mapped_uops_fill(const MetricReport& report, const PipeLoad& load) {
  if (report.value("useful") >= kNearWidth && load.used > kMostIssued) return false;
  if (load.unit != ExecutionUnit::Integer) return load.used >= kFullUnit;
  // Most branches of compiled code fuse with their compare, and so take no pipe of their own.
  const double branches = report.value("mix_branch").value_or(0) * report.value("ipc").value_or(0);
  return load.used - branches / load.pipes >= kFullUnit;
}

std::optional<PipeLoad> shared_pipe_load(const MetricReport& report, const CoreSlots& slots) {
  using enum ExecutionUnit;
  const std::optional<double> loads = report.value(unit_metric_name(Load));
  const std::optional<double> stores = report.value(unit_metric_name(Store));
  if (!loads || !stores) return std::nullopt;
  const double used =
      (*loads * slots.pipes_of(Load) + *stores * slots.pipes_of(Store)) / slots.load_store_pipes;
  if (used <= std::max(*loads, *stores) || std::max(*loads, *stores) >= kFullUnit)
    return std::nullopt;
  return PipeLoad{*stores > *loads * kMostIssued ? Store : Load, slots.load_store_pipes, used,
                  used >= kFullUnit, true};
}

}  // namespace

std::vector<PipeLoad> pipe_loads(const MetricReport& report, const CoreSlots& slots) {
  std::vector<PipeLoad> loads;
  for (const ExecutionUnit unit : kExecutionUnits) {
    const MetricValue* counted = report.find(unit_metric_name(unit));
    if (!counted || !counted->value) continue;
    PipeLoad& load = loads.emplace_back(PipeLoad{unit, slots.pipes_of(unit), *counted->value});
    load.full = counted->from_mapped_uops ? mapped_uops_fill(report, load) : load.used >= kFullUnit;
  }
  if (const std::optional<PipeLoad> shared = shared_pipe_load(report, slots)) {
    loads.push_back(*shared);
  }
  for (PipeLoad& load : loads) load.used = std::min(load.used, 1.0);
  std::stable_sort(loads.begin(), loads.end(), [](const PipeLoad& a, const PipeLoad& b) {
    return std::pair(a.full, a.used) > std::pair(b.full, b.used);
  });
  return loads;
}

}  // namespace m1pmu

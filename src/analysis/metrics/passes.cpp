#include "analysis/metrics/passes.h"

#include <algorithm>
#include <map>

#include "analysis/rates/statistics.h"

namespace m1pmu {
namespace {

using CountsByRun = std::map<std::uint64_t, double>;

CountsByRun counts_by_run(const Event& event, const Measurement& measurement) {
  const Counts& counts = measurement.counts;
  const bool cycles = event.fixed_counter == kCycleCounter;
  const Samples* samples = cycles ? &counts.cycles : &counts.instructions;
  std::string label = cycles ? "cycles" : "instructions";
  if (!event.fixed_counter || samples->empty()) {
    const auto is_its = [&](const Series& one) { return one.event == event.id; };
    const auto series = std::find_if(counts.series.begin(), counts.series.end(), is_its);
    if (series == counts.series.end()) return {};
    samples = &series->samples;
    label = to_string(event.id);
  }
  const auto runs = measurement.runs_of.find(label);
  if (runs == measurement.runs_of.end() || runs->second.size() != samples->size()) return {};
  CountsByRun by_run;
  for (std::size_t i = 0; i < samples->size(); ++i) {
    by_run[runs->second[i]] = static_cast<double>((*samples)[i]) / measurement.repetitions;
  }
  return by_run;
}

std::optional<double> median_of_runs(const CountsByRun& by_run) {
  if (by_run.empty()) return std::nullopt;
  std::vector<double> values;
  values.reserve(by_run.size());
  for (const auto& [run, value] : by_run) values.push_back(value);
  return median(std::move(values));
}

CountsByRun relative_to(const CountsByRun& counts, const CountsByRun& work) {
  CountsByRun ratios;
  for (const auto& [run, value] : counts) {
    const auto found = work.find(run);
    if (found != work.end() && found->second > 0) ratios[run] = value / found->second;
  }
  return ratios;
}

}  // namespace

std::optional<double> count_across_passes(const Event& event, const std::vector<Event>& all,
                                          const Measurement& measurement) {
  const CountsByRun own = counts_by_run(event, measurement);
  std::vector<CountsByRun> others;
  others.reserve(all.size());
  CountsByRun shared = own;
  for (const Event& other : all) {
    const CountsByRun& runs = others.emplace_back(counts_by_run(other, measurement));
    std::erase_if(shared, [&](const auto& one) { return !runs.contains(one.first); });
  }
  if (!shared.empty()) return median_of_runs(shared);

  for (const Counter counter : {kInstructionCounter, kCycleCounter}) {
    const CountsByRun work = counts_by_run({.fixed_counter = counter}, measurement);
    const auto has_work = [&](const CountsByRun& one) { return !relative_to(one, work).empty(); };
    const std::optional<double> ratio = median_of_runs(relative_to(own, work));
    if (ratio && std::ranges::all_of(others, has_work)) return *ratio * *median_of_runs(work);
  }
  return std::nullopt;
}

}  // namespace m1pmu

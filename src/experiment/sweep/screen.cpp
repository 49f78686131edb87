#include "experiment/sweep/screen.h"

#include <algorithm>

namespace m1pmu {
namespace {

std::vector<Counter> screening_counters(const Backend& backend) {
  if (!backend.chooses_counters()) return {kFirstProgrammable};
  return backend.working_counters().list();
}

}  // namespace

void screen_id(SnippetRunner& runner, Variant variant, EventId id, Counts& counts) {
  const std::vector<Counter> counters = screening_counters(runner.backend());
  RunRequest request{variant};
  for (const Counter counter : counters) request.selection[counter] = id;
  const Reading reading = runner.run(request);

  const bool again = counts.swept.contains(id);
  const bool any = std::any_of(counters.begin(), counters.end(),
                               [&](Counter counter) { return reading.counts[counter] > 0U; });
  for (const Counter counter : counters) {
    const std::optional<std::uint64_t> count = reading.counts[counter];
    if (!count) continue;
    counts.swept.insert(id);
    const auto where = runner.backend().chooses_counters() ? std::optional(counter) : std::nullopt;
    if (again) {
      Samples& samples = counts.samples_of(id, where);
      if (samples.empty()) samples.push_back(0);  // the earlier run read 0, and left no series
      samples.push_back(*count);
    } else if (any) {
      counts.series.push_back({id, where, {*count}});
    }
  }
}

std::vector<EventId> glance_at_ids(SnippetRunner& runner, Variant variant,
                                   std::span<const EventId> ids) {
  const std::vector<Counter> counters = screening_counters(runner.backend());
  std::vector<EventId> counted;
  for (std::size_t first = 0; first < ids.size(); first += counters.size()) {
    RunRequest request{variant};
    for (std::size_t i = first; i < std::min(first + counters.size(), ids.size()); ++i) {
      request.selection[counters[i - first]] = ids[i];
    }
    const Reading reading = runner.run(request);
    for (const Counter counter : counters) {
      const EventId id = request.selection[counter];
      if (id && reading.counts[counter] > 0U) counted.push_back(id);
    }
  }
  return counted;
}

void drop_zero_series(Counts& counts, std::size_t keep) {
  std::erase_if(counts.series, [&](const Series& one) {
    return one.samples.size() < keep &&
           std::all_of(one.samples.begin(), one.samples.end(), [](auto n) { return n == 0; });
  });
}

}  // namespace m1pmu

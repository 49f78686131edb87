#include "cli/write_suggestions.h"

#include <fmt/format.h>

#include "analysis/pairs/event_map.h"
#include "cli/outputs.h"
#include "render/events/event_table.h"

namespace m1pmu {

void write_suggestions(std::vector<Event> events, const Recording& recording,
                       const CommonOptions& options, Console& console) {
  const std::filesystem::path& path = options.batch.output.value();
  if (events.empty()) {
    throw Error(ErrorKind::Recording,
                "the diff suggests no name for an id that lacks one, so the table is not written",
                path);
  }
  const std::map<EventId, CounterMask> counters = measured_counters(recording);
  for (Event& event : events) {
    event.counters_known = counters.contains(event.id);
    if (event.counters_known) event.counters = counters.at(event.id);
  }
  write_file(path, render_event_table(events, recording.source), if_exists(options));
  console.warning(fmt::format(
      "the {} in {} are best matches, which look-alikes can fool; 'm1pmu identify' rules those out",
      count_of(events.size(), "name"), path.string()));
}

}  // namespace m1pmu

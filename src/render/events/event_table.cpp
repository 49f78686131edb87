#include "render/events/event_table.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/format/table.h"

namespace m1pmu {

std::string render_event_table(std::span<const Event> events, const Source& source) {
  Table rows({{"id"}, {"name"}, {"counter_mask"}, {"inferred"}, {"description"}, {"chip"}});
  for (const Event& event : events) {
    if (!event.id) continue;
    const bool named = !event.name.empty();
    const bool sure_of_counters = event.counters_known && !event.counters_assumed;
    rows.add({to_string(event.id), event.name,
              sure_of_counters ? fmt::format("{:#05x}", event.counters.bits) : "",
              !named ? "" : (event.name_inferred ? "yes" : "no"), event.description, source.chip});
  }
  return fmt::format(
      "# Written by m1pmu from {}\n# An inferred name was worked out from counts, and is not "
      "Apple's word.\n{}",
      printable(trim(describe_source(source))), rows.tsv());
}

}  // namespace m1pmu

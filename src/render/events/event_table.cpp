#include "render/events/event_table.h"

#include <fmt/format.h>

#include "base/text.h"
#include "recording/file.h"
#include "render/format/table.h"

namespace m1pmu {

namespace {

// A cell that every row repeats, so that rows can be sorted, or joined with another table's.
struct OriginCell {
  std::string title;
  std::string text;
};

std::string event_rows(std::span<const Event> events, const std::vector<OriginCell>& origin) {
  std::vector<Column> columns = {{"id"}, {"name"}, {"counter_mask"}, {"inferred"}, {"description"}};
  for (const OriginCell& cell : origin) columns.push_back({cell.title});
  Table rows(columns);
  for (const Event& event : events) {
    if (!event.id) continue;
    const bool named = !event.name.empty();
    const bool sure_of_counters = event.counters_known && !event.counters_assumed;
    std::vector<std::string> row = {
        to_string(event.id), event.name,
        sure_of_counters ? fmt::format("{:#05x}", event.counters.bits) : "",
        !named ? "" : (event.name_inferred ? "yes" : "no"), event.description};
    for (const OriginCell& cell : origin) row.push_back(cell.text);
    rows.add(std::move(row));
  }
  return rows.tsv();
}

}  // namespace

std::string render_event_table(std::span<const Event> events, const Source& source) {
  std::vector<OriginCell> origin = {{"chip", source.chip}, {"core", source.core}};
  // Only an unknown chip needs its identity in the table. A known chip's name is enough, and its
  // table also holds for the Pro and the Max.
  const bool unknown = find_chip(source.chip) == unknown_chip();
  for (const char* key : kChipIdentityKeys) {
    origin.push_back({key, unknown && source.machine.contains(key) ? source.machine.at(key) : ""});
  }
  return fmt::format(
      "# Written by m1pmu from {}\n# An inferred name was worked out from counts, and is not "
      "Apple's word.\n{}",
      printable(trim(describe_source(source))), event_rows(events, origin));
}

std::string render_event_table(std::span<const Event> events, const Chip& chip) {
  return fmt::format("# Written by m1pmu from the event table of {}\n{}", chip.phrase(),
                     event_rows(events, {{"chip", std::string(chip.name)}}));
}

}  // namespace m1pmu

#include "import/events/event_list.h"

#include "chip/planner.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  EventTable table(find_chip("m1"));
  allow_refusal([&] { plan_passes(table.resolve_list(input)); });
  allow_refusal(
      [&] { merge_event_list(table, parse_event_spreadsheet(input, "fuzz.tsv"), "fuzz.tsv"); });
  merge_event_list(table, parse_kpep(input, "fuzz.plist"), "fuzz.plist");
}

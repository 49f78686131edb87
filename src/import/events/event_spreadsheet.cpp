#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "chip/published.h"
#include "import/events/event_list.h"
#include "import/spreadsheet.h"

namespace m1pmu {
namespace {

// A dash stands for an empty cell.
std::string_view stated_cell(const Spreadsheet& sheet, std::string_view title) {
  return sheet.cell(title) == "-" ? std::string_view() : sheet.cell(title);
}

EventId id_in_row(const Spreadsheet& sheet) {
  const std::optional<std::uint64_t> id = parse_raw_event(sheet.cell("id"));
  if (!id) {
    sheet.refuse(quote(sheet.cell("id")) +
                 " is not an event id such as 0xbf. An event table is a kpep property list, a "
                 "recording, or a CSV or TSV whose columns are id, name and counters");
  }
  if (const std::optional<std::string> why = why_not_selectable(*id, unknown_chip())) {
    sheet.refuse(*id == 0 ? *why : fmt::format("id {:#x} is too wide for any chip", *id));
  }
  return {static_cast<std::uint16_t>(*id)};
}

std::optional<CounterMask> counters_in_row(const Spreadsheet& sheet) {
  const bool titled_mask = !stated_cell(sheet, "counter_mask").empty();
  const std::string text = to_lower(stated_cell(sheet, titled_mask ? "counter_mask" : "counters"));
  if (text.empty() || text == "?") return std::nullopt;
  if (text == "any") return kProgrammableCounters;
  std::optional<CounterMask> mask;
  if (!titled_mask && !text.starts_with("0x")) {
    mask = parse_counter_list(text);
  } else if (const auto bits = parse_unsigned(text); bits && *bits >> kCounterCount == 0) {
    mask = CounterMask{static_cast<std::uint16_t>(*bits)};
  }
  if (!mask || (*mask & kProgrammableCounters).empty()) {
    sheet.refuse(quote(text) +
                 " is not a set of the counters 2 to 9. Write a list such as 2,5-7, or a mask "
                 "such as 0x0e0, which a spreadsheet does not turn into a date");
  }
  if (sheet.separator() == ',' && parse_counter_list(sheet.cell("description"))) {
    sheet.refuse("the counters run on into the next cell. Put a list such as \"2,5-7\" in quotes");
  }
  return *mask & kProgrammableCounters;
}

bool inferred_in_row(const Spreadsheet& sheet) {
  const std::string text = to_lower(stated_cell(sheet, "inferred"));
  if (text == "yes" || text == "true" || text == "1") return true;
  if (text.empty() || text == "no" || text == "false" || text == "0") return false;
  sheet.refuse(quote(text) + " in the column `inferred` is neither yes nor no");
}

// The row's core, if the `core` column holds a core's name. In a table that someone else made, that
// column may mean something else. "unknown" is accepted, since that is the name of a core whose
// type the kernel does not report.
std::optional<CoreOfRow> core_in_row(const Spreadsheet& sheet) {
  const std::string name = to_lower(stated_cell(sheet, "core"));
  if (!core_type_of(name) && name != unknown_chip().name) return std::nullopt;
  const std::string_view midr = stated_cell(sheet, "midr");
  if (!midr.empty() && !parse_unsigned(to_lower(midr))) {
    sheet.refuse(quote(midr) + " in the column `midr` is not a number such as 0x611f0230");
  }
  return CoreOfRow{name, parse_unsigned(to_lower(midr)), to_lower(stated_cell(sheet, "scramble"))};
}

ListedEvent event_in_row(const Spreadsheet& sheet) {
  Event event{.id = id_in_row(sheet), .name = std::string(stated_cell(sheet, "name"))};
  const bool marked = event.name.ends_with('?');
  if (marked) event.name.pop_back();
  if (!event.name.empty()) {
    if (const std::optional<std::string> why = why_not_a_name(event.name)) sheet.refuse(*why);
    event.name_inferred = inferred_in_row(sheet) || marked;
  }
  if (const std::optional<CounterMask> counters = counters_in_row(sheet)) {
    event.counters = *counters;
    event.counters_known = true;
  }
  event.fixed_counter = fixed_counter_of(to_upper(event.name));
  event.description = stated_cell(sheet, "description");
  std::string_view chip = stated_cell(sheet, "chip");
  if (chip.empty()) chip = stated_cell(sheet, "family");
  return {.event = event,
          .chip = chip.empty() ? nullptr : &find_chip(chip),
          .line = sheet.line(),
          .core = core_in_row(sheet)};
}

// Reads the output of `diff --csv` as an event table. That suggests names for both sides, and the
// side that gets more of them is used.
EventList suggestions_of_diff(Spreadsheet& sheet, const std::string& file) {
  std::map<std::string, std::map<EventId, ListedEvent>> sides;
  while (sheet.next_row()) {
    for (const std::string side : {"a", "b"}) {
      // A row for a group has several ids or names in a cell. Those do not parse as one, so the row
      // is skipped.
      const std::optional<EventId> id = parse_event_id(sheet.cell("ids_" + side));
      const std::string name(sheet.cell("suggested_for_" + side));
      const bool one_partner =
          parse_event_id(sheet.cell(side == "a" ? "ids_b" : "ids_a")).has_value();
      if (!id || !one_partner || why_not_a_name(name) || !sheet.cell("names_" + side).empty())
        continue;
      const Event event{.id = *id,
                        .name = name,
                        .name_inferred = true,
                        .fixed_counter = fixed_counter_of(to_upper(name))};
      sides[side].emplace(*id, ListedEvent{.event = event, .line = sheet.line()});
    }
  }
  EventList list;
  for (const auto& each : sides[sides["a"].size() > sides["b"].size() ? "a" : "b"]) {
    list.events.push_back(each.second);
  }
  if (!list.events.empty()) return list;
  throw Error(ErrorKind::Recording, "this diff suggests no name for an id that lacks one", file);
}

}  // namespace

EventList parse_event_spreadsheet(std::string_view text, const std::string& file) {
  Spreadsheet sheet(text, file);
  if (sheet.find_titles("suggested_for_b")) return suggestions_of_diff(sheet, file);
  if (parse_raw_event(sheet.peek_word()) || !sheet.find_titles("id")) {
    sheet.assume_titles({"id", "name", "counters", "description"});
  }
  EventList list;
  bool one_chip = true;
  while (sheet.next_row()) {
    list.events.push_back(event_in_row(sheet));
    one_chip = one_chip && list.events.back().chip == list.events.front().chip;
  }
  if (one_chip && !list.events.empty()) list.chip = list.events.front().chip;
  return list;
}

std::optional<std::string> why_not_a_name(std::string_view name) {
  constexpr std::size_t kLongestName = 128;
  const std::string upper = to_upper(name);
  if (name.empty() || name.size() > kLongestName ||
      upper.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-") != std::string::npos) {
    return fmt::format("{} cannot name an event: use up to {} letters, digits, '_', '.' and '-'",
                       quote(name), kLongestName);
  }
  if (parse_event_id(name)) return quote(name) + " cannot name an event: it reads as an id";
  return std::nullopt;
}

}  // namespace m1pmu

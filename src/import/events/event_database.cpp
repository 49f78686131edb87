#include "import/events/event_database.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/overview/own_names.h"
#include "analysis/pairs/event_map.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/events/property_list.h"
#include "recording/file.h"

namespace m1pmu {
namespace {

CoreOfRow core_of_source(const Source& source) {
  CoreOfRow core{source.core};
  if (source.machine.contains("midr")) core.midr = parse_unsigned(source.machine.at("midr"));
  if (source.machine.contains("scramble")) core.scramble = source.machine.at("scramble");
  return core;
}

// The MIDR is compared only if both have one, since imported counts do not. Only its part number
// counts, since two revisions of a part are the same core.
bool same_core(const CoreOfRow& a, const CoreOfRow& b) {
  return a.name == b.name && a.scramble == b.scramble &&
         (!a.midr || !b.midr || midr_part(*a.midr) == midr_part(*b.midr));
}

std::string describe_row_core(const CoreOfRow& core) {
  if (!core.scramble.empty()) {
    return fmt::format("{} (simulated, scramble {})", core.name, printable(core.scramble));
  }
  return printable(core.name) + (core.midr ? fmt::format(" (MIDR {:#x})", *core.midr) : "");
}

void keep_rows_of(EventList& list, const CoreOfRow& wanted, const std::string& file) {
  const auto says = [](const ListedEvent& row) { return row.core.has_value(); };
  const auto first = std::ranges::find_if(list.events, says);
  if (first == list.events.end()) return;
  const CoreOfRow stated = *first->core;
  std::erase_if(list.events,
                [&](const ListedEvent& row) { return row.core && !same_core(*row.core, wanted); });
  if (std::ranges::any_of(list.events, says)) return;
  throw Error(ErrorKind::Recording,
              fmt::format("it describes core {}, whose ids may mean other things on {}. Give a "
                          "table of this core, which 'm1pmu map' makes",
                          describe_row_core(stated), describe_row_core(wanted)),
              file);
}

EventList measured_event_list(std::string_view text, const std::string& file) {
  RecordingFile recording = parse_recording(text, file);
  EventList list{.warnings = std::move(recording.warnings)};
  for (const Recording& part : recording.parts) {
    const Chip* chip = &find_chip(part.source.chip);
    if (recording.parts.size() == 1) list.chip = chip;
    if (part.source.simulated()) {
      list.warnings.push_back(file +
                              " is simulated, so its counters say nothing about a real chip");
    }
    EventTable named(*chip);
    add_names_of_map(part, named);
    // All the cores of a known chip have the same ids and counters, so its rows need not name a
    // core. Those of a map or of an unknown chip do.
    std::optional<CoreOfRow> core;
    if (*chip == unknown_chip() || is_map(part)) core = core_of_source(part.source);
    if (core && *chip != unknown_chip()) core->midr.reset();
    for (const auto& [id, counters] : measured_counters(part)) {
      list.events.push_back({.event = {.id = id, .counters = counters, .counters_known = true},
                             .chip = chip,
                             .core = core});
    }
    for (const Event& event : named.events()) {
      if (event.name_inferred) list.events.push_back({.event = event, .chip = chip, .core = core});
    }
  }
  if (!list.events.empty()) return list;
  throw Error(ErrorKind::Recording,
              "it does not show which counters counted; that takes a sweep on the native backend",
              file);
}

[[noreturn]] void refuse_listed(const ListedEvent& listed, const std::string& problem,
                                const std::string& file) {
  const std::string key = listed.key.empty() ? "" : fmt::format("key {}: ", printable(listed.key));
  throw Error(ErrorKind::Recording, key + problem, file, listed.line);
}

// The rows that give one of Apple's names another id than it has on `chip`.
std::vector<const ListedEvent*> misplaced_names(const EventList& list, const Chip& chip) {
  const EventTable published(chip);
  std::vector<const ListedEvent*> misplaced;
  for (const ListedEvent& listed : list.events) {
    const std::optional<Event> known = published.find(listed.event.name);
    if (known && known->id && known->id != listed.event.id) misplaced.push_back(&listed);
  }
  return misplaced;
}

// Checks that the list is numbered as the chip is. One or two names at new ids may be corrections.
// If there are more, or if the ids match another known chip, the list is another chip's, whatever
// it calls itself.
void check_numbering(EventList& list, const Chip& chip, const std::string& file) {
  constexpr std::size_t kMostCorrections = 2;
  const std::vector<const ListedEvent*> misplaced = misplaced_names(list, chip);
  if (misplaced.empty()) return;
  const Event& first = misplaced.front()->event;
  const std::string seen =
      fmt::format("{} is {} here, but {} on chip {}", first.name, to_string(first.id),
                  to_string(EventTable(chip).resolve(first.name).id), chip.name);
  const Chip* fitting = &unknown_chip();
  for (const Chip& other : known_chips()) {
    if (fitting != &unknown_chip() || !EventTable(other).find(first.name)) continue;
    if (misplaced_names(list, other).empty()) fitting = &other;
  }
  if (*fitting == unknown_chip() && misplaced.size() <= kMostCorrections) {
    list.warnings.push_back(fmt::format("{}: {}. The file's id is used", file, seen));
    return;
  }
  throw Error(ErrorKind::Recording,
              fmt::format("its ids contradict the chip's for {}: {}. Give a table for {}, or "
                          "--chip {}",
                          count_of(misplaced.size(), "event"), seen, chip.name, fitting->name),
              file, misplaced.front()->line);
}

// Handles a kpep file of a chip that is in no table. A phone's chip can number its events as a
// Mac's does and still give them other counters, so each event is kept to the counters that both
// allow.
void distrust_other_kpep(EventList& list, const EventTable& table, const std::string& file) {
  list.warnings.push_back(fmt::format(
      "{} describes Apple's chip {}, not {}. Its events may count other things here, and each is "
      "kept to the counters that both chips allow",
      file, quote(list.unknown_kpep), table.chip().name));
  for (ListedEvent& listed : list.events) {
    const CounterMask own = table.at(listed.event.id).counters;
    const CounterMask both = listed.event.counters & own;
    listed.event.counters = both.empty() ? own : both;
  }
}

}  // namespace

std::vector<std::string> merge_event_list(EventTable& table, EventList list,
                                          const std::string& file) {
  const Chip& chip = table.chip();
  if (list.chip && *list.chip != unknown_chip() && *list.chip != chip) {
    if (chip != unknown_chip()) {
      throw Error(ErrorKind::Recording,
                  fmt::format("it describes chip {0}, whose ids mean other things on {1}. Give a "
                              "table for {1}, or --chip {0}",
                              list.chip->name, chip.name),
                  file);
    }
    list.warnings.push_back(
        fmt::format("{} describes chip {}, and its ids may mean other things on this unknown one",
                    file, list.chip->name));
  }
  std::erase_if(list.events, [&](const ListedEvent& row) { return row.chip && *row.chip != chip; });
  if (list.events.empty()) {
    throw Error(ErrorKind::Recording, fmt::format("it lists no event of chip {}", chip.name), file);
  }
  std::map<std::string, EventId> ids;
  for (const ListedEvent& listed : list.events) {
    const Event& event = listed.event;
    if (const std::optional<std::string> why = why_not_selectable(event.id.value, chip)) {
      refuse_listed(listed, *why + ". Name the chip with --chip; a new one is `unknown`", file);
    }
    const EventId first = ids.emplace(to_upper(event.name), event.id).first->second;
    if (!event.name.empty() && first != event.id) {
      refuse_listed(listed, fmt::format("{} already names {}", event.name, to_string(first)), file);
    }
  }
  check_numbering(list, chip, file);
  if (!list.unknown_kpep.empty() && chip != unknown_chip()) distrust_other_kpep(list, table, file);
  // Merge in order of id, so that each event is appended to the sorted table and a long list stays
  // fast.
  std::stable_sort(list.events.begin(), list.events.end(),
                   [](const auto& a, const auto& b) { return a.event.id < b.event.id; });
  for (const ListedEvent& listed : list.events) table.merge(listed.event);
  return list.warnings;
}

EventList read_event_list(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path, limits::kImportedFileBytes);
  if (is_binary_property_list(bytes)) return parse_kpep(bytes, path);
  const std::string text = decode_text(bytes, path);
  if (trim(text).starts_with('<')) return parse_kpep(text, path);
  if (trim(text).starts_with('{')) return measured_event_list(text, path);
  return parse_event_spreadsheet(text, path);
}

bool describes_core(const EventList& list, const Source& source) {
  const CoreOfRow wanted = core_of_source(source);
  const auto says = [](const ListedEvent& row) { return row.core.has_value(); };
  const auto fits = [&](const ListedEvent& row) {
    return row.core && same_core(*row.core, wanted);
  };
  return std::ranges::none_of(list.events, says) || std::ranges::any_of(list.events, fits);
}

void keep_rows_of_core(EventList& list, const Source& source, const std::string& file) {
  const auto lacks_core = [](const ListedEvent& row) {
    return row.chip == &unknown_chip() && row.event.name_inferred && !row.core;
  };
  if (find_chip(source.chip) == unknown_chip() && std::ranges::any_of(list.events, lacks_core)) {
    list.warnings.push_back(
        file +
        " does not say which core its names were inferred on, so they may be another "
        "chip's. 'm1pmu identify -o' writes a table that does");
  }
  keep_rows_of(list, core_of_source(source), file);
}

void keep_rows_of_core(EventList& list, const Chip& chip, std::optional<CoreType> type,
                       const std::string& file) {
  std::vector<CoreOfRow> cores;
  for (const ListedEvent& row : list.events) {
    if (row.core && chip.type_of_core(row.core->name)) cores.push_back(*row.core);
  }
  // The list is of another chip, which merge_event_list() will report.
  if (cores.empty()) return;
  const std::string name(chip.core_name(type.value_or(CoreType::Performance)));
  const auto found = std::ranges::find(cores, name, &CoreOfRow::name);
  keep_rows_of(list, found != cores.end() ? *found : type ? CoreOfRow{name} : cores.front(), file);
}

const Chip* chip_of_event_database(const std::filesystem::path& path) {
  std::error_code absent;
  // A pipe can be read only once, and that read is needed for its events.
  if (!std::filesystem::is_regular_file(path, absent)) return nullptr;
  const EventList list = read_event_list(path);
  // Rows without a chip are ignored here, since a row that was added by hand seldom repeats it.
  const Chip* chip = list.chip;
  for (const ListedEvent& row : list.events) {
    if (chip && row.chip && row.chip != chip) return nullptr;
    if (row.chip) chip = row.chip;
  }
  return chip;
}

}  // namespace m1pmu

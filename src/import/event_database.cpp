#include "import/event_database.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/event_map.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/event_list.h"
#include "import/property_list.h"
#include "recording/file.h"

namespace m1pmu {
namespace {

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
    for (const auto& [id, counters] : measured_counters(part)) {
      list.events.push_back({{.id = id, .counters = counters, .counters_known = true}, chip});
    }
  }
  if (!list.events.empty()) return list;
  throw Error(ErrorKind::Recording,
              "it does not show which counters counted; that takes a sweep on the native backend",
              file);
}

EventList read_event_list(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path, limits::kImportedFileBytes);
  if (is_binary_property_list(bytes)) return parse_kpep(bytes, path);
  const std::string text = decode_text(bytes);
  if (trim(text).starts_with('<')) return parse_kpep(text, path);
  if (trim(text).starts_with('{')) return measured_event_list(text, path);
  return parse_event_tsv(text, path);
}

[[noreturn]] void refuse_listed(const ListedEvent& listed, const std::string& problem,
                                const std::string& file) {
  const std::string key = listed.key.empty() ? "" : fmt::format("key {}: ", printable(listed.key));
  throw Error(ErrorKind::Recording, key + problem, file, listed.line);
}

}  // namespace

void merge_event_list(EventTable& table, EventList list, const std::string& file) {
  const Chip& chip = table.chip();
  const bool both_known = list.chip && list.chip != &unknown_chip() && &chip != &unknown_chip();
  if (both_known && list.chip != &chip) {
    throw Error(ErrorKind::Recording,
                fmt::format("it describes chip {}, whose ids mean other things on {}. Give a "
                            "table for {}, or --chip {}",
                            list.chip->name, chip.name, chip.name, list.chip->name),
                file);
  }
  std::erase_if(list.events, [&](const ListedEvent& row) { return row.chip && row.chip != &chip; });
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
  // In order of id, so that a long list is appended rather than inserted.
  std::stable_sort(list.events.begin(), list.events.end(),
                   [](const auto& a, const auto& b) { return a.event.id < b.event.id; });
  for (const ListedEvent& listed : list.events) table.merge(listed.event);
}

std::vector<std::string> merge_event_database(EventTable& table,
                                              const std::filesystem::path& path) {
  const EventList list = read_event_list(path);
  merge_event_list(table, list, path);
  return list.warnings;
}

const Chip* chip_of_event_database(const std::filesystem::path& path) {
  std::error_code absent;
  // A pipe can be read only once, and that is for its events.
  if (!std::filesystem::is_regular_file(path, absent)) return nullptr;
  return read_event_list(path).chip;
}

}  // namespace m1pmu

#include "render/results/code_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace m1pmu {
namespace {

// A pair has that of its real side, and a scan has one only if all its points agree.
std::string returned_by(const Entry& entry) {
  if (entry.measurements.empty()) return {};
  const std::string& first = entry.measurements.front().returned;
  const auto agrees = [&](const Measurement& one) { return one.failure || one.returned == first; };
  return entry.kind != EntryKind::Scan || std::ranges::all_of(entry.measurements, agrees) ? first
                                                                                          : "";
}

std::string returned_phrase(const Entry& entry) {
  if (const std::string value = returned_by(entry); !value.empty())
    return ", which returned " + value;
  if (entry.kind != EntryKind::Scan || entry.measurements.empty()) return {};
  const auto [low, high] = std::ranges::minmax_element(entry.measurements, {}, &Measurement::at);
  if (low->returned.empty() || high->returned.empty()) return {};
  return fmt::format(", which returned {} at {} = {}, and {} at {}", low->returned, entry.parameter,
                     low->at.value_or(0), high->returned, high->at.value_or(0));
}

Json returned_json(const std::string& returned) {
  const Json value = Json::parse(returned, nullptr, false);
  return value.is_number() ? value : Json();
}

std::string returned_at(const Entry& entry, std::int64_t at) {
  const auto point = std::ranges::find(entry.measurements, std::optional(at), &Measurement::at);
  return point == entry.measurements.end() ? "" : point->returned;
}

}  // namespace

std::string code_notes_text(const Entry* entry) {
  if (entry == nullptr) return {};
  std::string text;
  const auto add = [&](std::string_view kind, const std::string& sentence) {
    if (!sentence.empty()) text += fmt::format("  {}: {}\n", kind, printable(sentence));
  };
  if (!entry->call.empty()) add("call", entry->call + returned_phrase(*entry));
  add("memory", entry->memory);
  if (entry->repetition != kPlainRepetition) add("repetition", entry->repetition);
  for (const std::string& sentence : entry->assumptions) add("assumed", sentence);
  for (const std::string& sentence : entry->warnings) add("warning", sentence);
  return text;
}

void add_returned(Json& point, const Entry* entry, std::int64_t at) {
  if (entry != nullptr && !entry->call.empty())
    point["returned"] = returned_json(returned_at(*entry, at));
}

void add_code_notes(Json& result, const Entry* entry) {
  if (entry == nullptr) return;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  if (!entry->call.empty()) {
    result["call"] = entry->call;
    result["memory"] = or_null(entry->memory);
    result["returned"] = returned_json(returned_by(*entry));
  }
  result["repetition"] = or_null(entry->repetition);
  result["warnings"] = entry->warnings;
  result["assumptions"] = entry->assumptions;
}

std::vector<Column> with_code_columns(std::vector<Column> columns) {
  columns.insert(
      columns.end(),
      {{"call"}, {"memory"}, {"returned"}, {"repetition"}, {"warnings"}, {"assumptions"}});
  return columns;
}

std::vector<std::string> code_cells(const Entry* entry, std::optional<std::int64_t> at) {
  if (entry == nullptr) return {};
  const auto joined = [](const std::vector<std::string>& sentences) {
    return fmt::to_string(fmt::join(sentences, " | "));
  };
  return {entry->call,
          entry->memory,
          at && !entry->call.empty() ? returned_at(*entry, *at) : returned_by(*entry),
          entry->repetition,
          joined(entry->warnings),
          joined(entry->assumptions)};
}

}  // namespace m1pmu

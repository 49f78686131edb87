#include "render/results/code_notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace m1pmu {
namespace {

// A pair has that of its real side, and a scan has one only if all its points agree.
std::string returned_by(const Entry& entry) {
  if (entry.measurements.empty()) return {};
  const std::string& first = entry.measurements.front().returned;
  const auto agrees = [&](const Measurement& one) { return one.failure || one.returned == first; };
  return !entry.is<ScanEntry>() || std::ranges::all_of(entry.measurements, agrees) ? first : "";
}

std::string returned_phrase(const Entry& entry) {
  if (const std::string value = returned_by(entry); !value.empty())
    return ", which returned " + value;
  if (!entry.is<ScanEntry>() || entry.measurements.empty()) return {};
  const auto [low, high] = std::ranges::minmax_element(entry.measurements, {}, &Measurement::at);
  if (low->returned.empty() || high->returned.empty()) return {};
  return fmt::format(", which returned {} at {} = {}, and {} at {}", low->returned,
                     entry.as<ScanEntry>().parameter, low->at.value_or(0), high->returned,
                     high->at.value_or(0));
}

}  // namespace

std::string code_notes_text(const Entry* entry) {
  if (entry == nullptr) return {};
  std::string text;
  const auto add = [&](std::string_view kind, const std::string& sentence) {
    if (!sentence.empty()) text += fmt::format("  {}: {}\n", kind, printable(sentence));
  };
  if (!entry->ran.call.empty()) add("call", entry->ran.call + returned_phrase(*entry));
  add("memory", entry->ran.memory);
  if (entry->ran.repetition != kPlainRepetition) add("repetition", entry->ran.repetition);
  for (const std::string& sentence : entry->ran.assumptions) add("assumed", sentence);
  for (const std::string& sentence : entry->ran.warnings) add("warning", sentence);
  return text;
}

Row code_fields(const Entry* entry) {
  if (entry == nullptr) return {};
  const Row call = {{"call", entry->ran.call},
                    {"memory", text_or_none(entry->ran.memory)},
                    {"returned", Cell::Numeral{returned_by(*entry)}}};
  return (entry->ran.call.empty() ? table_only(call) : call) +
         Row{{"repetition", text_or_none(entry->ran.repetition)},
             {"warnings", Cell(entry->ran.warnings, " | ")},
             {"assumptions", Cell(entry->ran.assumptions, " | ")}};
}

Row point_code_fields(const Entry* entry, std::int64_t at) {
  if (entry == nullptr || entry->ran.call.empty()) return {};
  const auto point = std::ranges::find(entry->measurements, std::optional(at), &Measurement::at);
  return {{"returned", Cell::Numeral{point == entry->measurements.end() ? "" : point->returned}}};
}

}  // namespace m1pmu

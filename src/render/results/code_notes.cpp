#include "render/results/code_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/overview/comparisons.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kLatencyTiming = "latency";
constexpr std::string_view kThroughputTiming = "throughput";

// The value that the function returned. For a pair it is the real side's. For a scan it is empty
// unless all its points returned the same.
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

std::string timing_sentence(const Entry& entry) {
  const std::string_view timing = timing_of(entry);
  if (timing.empty() || entry.is<PairEntry, TimelineEntry>()) return {};
  if (timing == kLatencyTiming) return "latency, as no call overlaps the one before it";
  if (timing == kThroughputTiming) return "throughput, as a call may overlap the one before it";
  return "throughput at some points and latency at others; --latency measures all alike";
}

std::string note_line(std::string_view kind, const std::string& sentence) {
  return fmt::format("{}: {}\n", kind, printable(sentence));
}

std::vector<std::string> doubt_lines(const Entry& entry) {
  std::vector<std::string> lines;
  lines.reserve(entry.ran.assumptions.size() + entry.ran.warnings.size());
  for (const std::string& one : entry.ran.assumptions) lines.push_back(note_line("assumed", one));
  for (const std::string& one : entry.ran.warnings) lines.push_back(note_line("warning", one));
  return lines;
}

// All the notes except the call. Each is one line, with no indent.
std::vector<std::string> notes_but_call(const Entry& entry) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view kind, const std::string& sentence) {
    if (!sentence.empty()) lines.push_back(note_line(kind, sentence));
  };
  add("memory", entry.ran.memory);
  if (entry.ran.repetition != kPlainRepetition) add("repetition", entry.ran.repetition);
  if (!entry.ran.per.empty()) add("elements", entry.ran.per + " in a repetition");
  add("timing", timing_sentence(entry));
  std::ranges::move(doubt_lines(entry), std::back_inserter(lines));
  return lines;
}

}  // namespace

std::string_view timing_of(const Measurement& measurement) {
  if (!measurement.spacing) return {};
  return measurement.spacing == CallSpacing::Overlapping ? kThroughputTiming : kLatencyTiming;
}

std::string_view timing_of(const Entry& entry) {
  std::string_view timing;
  for (const Measurement& one : entry.measurements) {
    if (!one.spacing) continue;
    if (!timing.empty() && timing != timing_of(one)) return "mixed";
    timing = timing_of(one);
  }
  return timing;
}

std::string code_notes_text(const Entry* entry) { return code_notes_text(std::vector{entry}); }

std::string code_notes_text(const std::vector<const Entry*>& entries) {
  if (std::ranges::count(entries, nullptr) != 0) return {};
  std::map<std::string, std::size_t> uses;
  for (const Entry* entry : entries) {
    ++uses[entry->ran.call];
    for (const std::string& line : notes_but_call(*entry)) ++uses[line];
  }
  std::string calls;
  std::string shared;
  std::string own;
  for (const Entry* entry : entries) {
    const std::string owner = printable(entry->name) + ": ";
    if (const std::string& call = entry->ran.call; !call.empty()) {
      calls += fmt::format("  {}call: {}\n", uses[call] > 1 ? owner : "",
                           printable(call + returned_phrase(*entry)));
    }
    for (const std::string& line : notes_but_call(*entry)) {
      if (uses[line] < entries.size()) {
        own += fmt::format("  {}{}", owner, line);
      } else if (entry == entries.front()) {
        shared += "  " + line;
      }
    }
  }
  return calls + shared + own;
}

std::string code_doubts_text(const Entry* entry) {
  if (entry == nullptr) return {};
  std::string text;
  for (const std::string& line : doubt_lines(*entry))
    text += fmt::format("  {}: {}", printable(entry->name), line);
  return text;
}

std::string comparison_title(const std::vector<const Entry*>& entries) {
  std::vector<std::string> subjects;
  std::set<std::string> seen;
  for (const Entry* entry : entries) {
    if (seen.insert(subject_of(*entry)).second) subjects.push_back(subject_of(*entry));
  }
  return first_few(subjects);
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

Row compared_fields(const Entry* entry, const Entry* ratio_to) {
  const std::string_view timing = entry == nullptr ? "" : timing_of(*entry);
  return only_if(!timing.empty(), {{"timing", timing}}) +
         (ratio_to == nullptr ? Row() : Row{{"ratio_to", ratio_to->name}});
}

Row point_code_fields(const Entry* entry, std::int64_t at) {
  if (entry == nullptr || entry->ran.call.empty()) return {};
  const auto point = std::ranges::find(entry->measurements, std::optional(at), &Measurement::at);
  if (point == entry->measurements.end()) return {{"returned", Cell::Numeral{}}};
  return Row{{"returned", Cell::Numeral{point->returned}}} +
         table_only({{"timing", timing_of(*point)}});
}

}  // namespace m1pmu

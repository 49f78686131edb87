#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "render/results/code_notes.h"
#include "render/results/sweep.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostPairsInDetail = 10;
constexpr std::string_view kNothingMeasured = "not measured: no id was read on both sides";
constexpr std::string_view kNothingFound = "no event counts what the real side adds";

std::string exactness_cell(std::optional<bool> exact) {
  return !exact ? "" : *exact ? "exact" : "noisy";
}

std::string counters_cell(const std::optional<CounterMask>& counters) {
  return counters ? to_string(*counters) : "?";
}

Row finding_remarks(const Finding& finding) {
  const Interval& interval = finding.delta.interval;
  const bool spread =
      finding.exact == false && format_rate(interval.low) != format_rate(interval.high);
  return {
      {"where",
       counters_cell(finding.counters) + (finding.disagreement.empty() ? "" : " disagree")},
      {"counts", exactness_cell(finding.exact) + (spread ? ", " + format_interval(interval) : "")}};
}

// "2 related (0x75, 0xde), 9 timing, 14 noise"
std::string sum_up(const std::map<Verdict, std::vector<std::string>>& rest) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> parts;
  for (const auto& [verdict, ids] : rest) {
    parts.push_back(fmt::format("{} {}", ids.size(), to_string(verdict)));
    if (verdict == Verdict::Related || verdict == Verdict::Unstable) {
      parts.back() += fmt::format(" ({})", first_few(ids, kMostNamed));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string ids_in_runs(const IdSet& ids, std::uint64_t runs, std::uint64_t dropped) {
  return fmt::format("{} in {}{}", count_of(ids.size(), "id"), count_of(runs, "run"),
                     dropped > 0 ? fmt::format(" ({} disturbed and taken again)", dropped) : "");
}

std::string pair_heading(const PairResult& pair) {
  std::string heading =
      printable(pair.name) + ": " + ids_in_runs(pair.measured, pair.runs, pair.dropped);
  if (pair.expect != 1) heading += fmt::format(", expecting {:g} a repetition", pair.expect);
  return heading + '\n';
}

std::string moves_cell(const MappedEvent& mapped, Detail detail) {
  constexpr std::size_t kMostPairs = 2;
  std::vector<std::string> moves;
  moves.reserve(mapped.moves.size());
  for (const Move& move : mapped.moves) {
    moves.push_back(fmt::format("{} ({})", move.pair->name, to_string(move.finding->verdict)));
  }
  return first_few(moves, detail == Detail::Everything ? SIZE_MAX : kMostPairs);
}

std::string events_text(const std::vector<MappedEvent>& events, const EventTable& table,
                        Detail detail) {
  Table rows({{"id"}, {"name"}, {"counters"}, {"counts"}, {"moved by"}});
  std::string groups;
  for (const MappedEvent& mapped : events) {
    rows.add({to_string(mapped.event), table.at(mapped.event).marked_name(),
              counters_cell(mapped.counters), exactness_cell(mapped.exact),
              moves_cell(mapped, detail)});
    if (mapped.same_as.empty() || mapped.same_as.front() < mapped.event) continue;
    std::vector<std::string> labels = {table.at(mapped.event).label()};
    for (const EventId other : mapped.same_as) labels.push_back(table.at(other).label());
    groups += fmt::format("  {}\n", printable(fmt::format("{}", fmt::join(labels, " = "))));
  }
  std::string text = fmt::format("\nThe map: {} moved by these pairs\n{}",
                                 count_of(events.size(), "event"), rows.text(2));
  if (!groups.empty()) text += "\nEvents that no pair tells apart\n" + groups;
  return text;
}

std::string pair_text(const PairResult& pair, const EventTable& table, Detail detail) {
  if (pair.failure) return describe_failure(pair.name, *pair.failure) + '\n';
  std::vector<Row> shown;
  std::map<Verdict, std::vector<std::string>> rest;
  for (const Finding& finding : pair.findings) {
    if (detail == Detail::Everything || is_provoked(finding.verdict)) {
      shown.push_back(finding_row(finding, table) + finding_remarks(finding));
    } else {
      rest[finding.verdict].push_back(to_string(finding.event));
    }
  }
  const Table rows({{"verdict"},
                    {"id"},
                    {"name"},
                    {"real", Align::Right},
                    {"fake", Align::Right},
                    {"delta", Align::Right},
                    {.title = "counters", .field = "where"},
                    {"counts"}},
                   shown);
  std::string text = pair_heading(pair);
  if (pair.measured.empty()) return text + fmt::format("  {}\n", kNothingMeasured);
  text += rows.empty() ? fmt::format("  {}\n", kNothingFound) : rows.text(2);
  if (!rest.empty()) text += fmt::format("  not shown without --all: {}\n", sum_up(rest));
  return text;
}

std::string map_text(const Results& results, const EventTable& table, Detail detail) {
  std::string text;
  const auto succeeded = [](const PairResult& pair) { return !pair.failure; };
  if (std::ranges::count_if(results.pairs, succeeded) > 1 && !results.map.empty()) {
    text += events_text(results.map, table, detail);
  }
  if (!results.conflicts.empty()) text += "\nConflicts\n";
  for (const Conflict& conflict : results.conflicts) {
    const Event event = table.at(conflict.event);
    text +=
        printable(fmt::format("  {}{}{}: {}", to_string(event.id), event.name.empty() ? "" : " ",
                              event.marked_name(), conflict.message));
    text += '\n';
  }
  return text;
}

// The best few events that count what the pair provokes. Within a verdict, the event that the pair
// was written for comes first, and named events come before bare ids.
std::string found_cell(const PairResult& pair, const EventTable& table) {
  constexpr std::size_t kMostEvents = 2;
  if (pair.failure) return "failed: the error is at the end";
  if (pair.measured.empty()) return std::string(kNothingMeasured);
  std::vector<const Finding*> found;
  for (const Finding& finding : pair.findings) {
    if (is_provoked(finding.verdict)) found.push_back(&finding);
  }
  if (found.empty()) {
    const auto unstable = std::ranges::count(pair.findings, Verdict::Unstable, &Finding::verdict);
    return std::string(kNothingFound) +
           (unstable > 0 ? fmt::format("; {} unstable", unstable) : "");
  }
  const std::optional<Event> meant = table.find(pair.meant_for);
  std::ranges::stable_sort(found, {}, [&](const Finding* one) {
    return std::tuple(one->verdict, !meant || meant->id != one->event,
                      table.at(one->event).name.empty());
  });
  std::vector<std::string> events;
  events.reserve(found.size());
  for (const Finding* one : found) {
    events.push_back(fmt::format("{} ({})", table.at(one->event).label(), to_string(one->verdict)));
  }
  return first_few(events, kMostEvents);
}

std::string pair_lines(const std::vector<PairResult>& pairs, const EventTable& table) {
  Table rows({{"pair"}, {"events that count what its real side adds"}});
  IdSet ids;
  std::uint64_t runs = 0;
  std::uint64_t dropped = 0;
  for (const PairResult& pair : pairs) {
    rows.add({pair.name, found_cell(pair, table)});
    for (const EventId id : pair.measured.list()) ids.insert(id);
    runs += pair.runs;
    dropped += pair.dropped;
  }
  return fmt::format("\n{}: {}\n{}", count_of(pairs.size(), "pair"),
                     ids_in_runs(ids, runs, dropped), rows.text(2));
}

// These come last, where they are still on the screen when the command ends.
std::string pair_troubles(const std::vector<PairResult>& pairs) {
  std::string doubts;
  std::string failures;
  for (const PairResult& pair : pairs) {
    doubts += code_doubts_text(pair.entry);
    if (pair.failure) failures += describe_failure(pair.name, *pair.failure) + '\n';
  }
  return (doubts.empty() ? "" : "\nWarnings and assumptions\n" + doubts) +
         (failures.empty() ? "" : "\nFailed\n" + failures);
}

}  // namespace

std::string pairs_text(const Results& results, const EventTable& table, Detail detail) {
  const std::vector<PairResult>& pairs = results.pairs;
  const auto asked_for_by_name = [](const PairResult& pair) { return !pair.sides.empty(); };
  if (detail == Detail::Summary && pairs.size() > kMostPairsInDetail &&
      std::ranges::none_of(pairs, asked_for_by_name)) {
    return pair_lines(pairs, table) + map_text(results, table, detail) + pair_troubles(pairs) +
           "\nFor one pair's counts, sweep it alone, or give its name to `analyze RECORDING "
           "--pair`.\n--all shows the counts of every pair.\n";
  }
  std::string text;
  for (const PairResult& pair : pairs)
    text += '\n' + pair_text(pair, table, detail) + code_notes_text(pair.entry);
  return text + map_text(results, table, detail);
}

}  // namespace m1pmu

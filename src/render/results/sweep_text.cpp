#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "render/results/sweep.h"

namespace m1pmu {
namespace {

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

std::string pair_heading(const PairResult& pair) {
  std::string heading =
      fmt::format("{}: {} in {}", printable(pair.name), count_of(pair.measured.size(), "id"),
                  count_of(pair.runs, "run"));
  if (pair.dropped > 0) heading += fmt::format(" ({} disturbed and taken again)", pair.dropped);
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

}  // namespace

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
  if (pair.measured.empty()) return text + "  not measured: no id was read on both sides\n";
  text += rows.empty() ? "  no event counts what the real side adds\n" : rows.text(2);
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

}  // namespace m1pmu

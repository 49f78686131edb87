#include "render/events/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/id_list.h"
#include "render/instructions/table_diff.h"

namespace m1pmu {
namespace {

std::string basis_name(MatchBasis basis) { return basis == MatchBasis::Id ? "id" : "behaviour"; }

class DiffReport {
 public:
  DiffReport(const Diff& diff, const DiffSide& a, const DiffSide& b) : diff_(diff), a_(a), b_(b) {}

  Json json() const {
    Json matches = Json::array();
    for (const EventMatch& match : diff_.matches) {
      Json item = {{"a", json_events(match.a, a_)},
                   {"b", json_events(match.b, b_)},
                   {"ambiguous", match.ambiguous()},
                   {"basis", basis_name(match.basis)},
                   {"similarity", json_number(match.similarity)},
                   {"suggested_names", {{"a", names_for_a(match)}, {"b", names_for_b(match)}}}};
      item.update(json_changes(match.rates));
      matches.push_back(std::move(item));
    }
    return {{"a", json_source(a_.source)},
            {"b", json_source(b_.source)},
            {"measurements",
             {{"shared", diff_.shared},
              {"only_a", diff_.measured_only_in_a},
              {"only_b", diff_.measured_only_in_b},
              {"other_code", diff_.other_code}}},
            {"same_ids", diff_.same_ids},
            {"cycles", json_changes(diff_.cycles)},
            {"matches", std::move(matches)},
            {"only_a", json_events(diff_.only_in_a, a_)},
            {"only_b", json_events(diff_.only_in_b, b_)},
            {"any_id_in_common", diff_.any_id_in_common},
            {"not_measured_in_b", json_events(diff_.not_measured_in_b, a_)},
            {"not_measured_in_a", json_events(diff_.not_measured_in_a, b_)}};
  }

  // A row for each difference, and one for each match or lone event that has none.
  std::string csv() const {
    Table rows({{"backend_a"},
                {"core_a"},
                {"backend_b"},
                {"core_b"},
                {"match"},
                {"ids_a"},
                {"names_a"},
                {"ids_b"},
                {"names_b"},
                {"suggested_for_a"},
                {"suggested_for_b"},
                {"basis"},
                {"similarity"},
                {"measurement"},
                {"rate_a"},
                {"rate_b"}});
    const auto add = [&](const std::string& kind, const EventMatch& match) {
      const bool paired = !match.a.empty() && !match.b.empty();
      std::vector<std::string> row = {a_.source.backend,
                                      a_.source.core,
                                      b_.source.backend,
                                      b_.source.core,
                                      kind,
                                      id_list(match.a),
                                      own_names(match.a, a_),
                                      id_list(match.b),
                                      own_names(match.b, b_),
                                      paired ? spaced(names_for_a(match)) : "",
                                      paired ? spaced(names_for_b(match)) : "",
                                      paired ? basis_name(match.basis) : "",
                                      paired ? csv_number(match.similarity) : ""};
      if (match.rates.changes.empty()) rows.add(row);
      for (const RateChange& change : match.rates.changes) {
        std::vector<std::string> full = row;
        full.insert(full.end(), {change.measurement, csv_number(change.a), csv_number(change.b)});
        rows.add(std::move(full));
      }
    };
    if (diff_.cycles.compared > 0) add("cycles", {.rates = diff_.cycles});
    for (const EventMatch& match : diff_.matches)
      add(match.ambiguous() ? "group" : "single", match);
    for (const EventId id : diff_.only_in_a) add("only_a", {.a = {id}});
    for (const EventId id : diff_.only_in_b) add("only_b", {.b = {id}});
    for (const EventId id : diff_.not_measured_in_b) add("not_measured_in_b", {.a = {id}});
    for (const EventId id : diff_.not_measured_in_a) add("not_measured_in_a", {.b = {id}});
    return rows.csv();
  }

  std::string text() const {
    std::string text =
        fmt::format("A: {}\nB: {}\n{} in common\n", describe_source(a_.source),
                    describe_source(b_.source), count_of(diff_.shared, "measurement"));
    text += left_out("only in A", diff_.measured_only_in_a) +
            left_out("only in B", diff_.measured_only_in_b) +
            left_out("with other code, memory or settings", diff_.other_code);
    text += numbering() + (diff_.same_ids ? changed_events() : "") + renumbered_events();
    if (!diff_.cycles.changes.empty()) {
      text += fmt::format("\nCycles differ in {} of {}; most in {}\n", diff_.cycles.changes.size(),
                          diff_.cycles.compared, printable(widest(diff_.cycles)));
    }
    for (const auto& [heading, ids] :
         {std::pair{"No partner in B", &diff_.only_in_a},
          {"No partner in A", &diff_.only_in_b},
          {"Counted in A, and not measured in B", &diff_.not_measured_in_b},
          {"Counted in B, and not measured in A", &diff_.not_measured_in_a}}) {
      if (!ids->empty()) text += fmt::format("\n{}:\n{}", heading, wrapped_ids(*ids));
    }
    return text;
  }

 private:
  static std::string spaced(const std::vector<std::string>& words) {
    return fmt::format("{}", fmt::join(words, " "));
  }

  static std::string own_names(const std::vector<EventId>& ids, const DiffSide& side) {
    std::vector<std::string> names;
    for (const EventId id : ids) {
      if (std::string name = side.events.at(id).marked_name(); !name.empty())
        names.push_back(std::move(name));
    }
    return spaced(names);
  }

  static Json json_events(const std::vector<EventId>& ids, const DiffSide& side) {
    Json list = Json::array();
    for (const EventId id : ids) list.push_back(json_event(side.events.at(id)));
    return list;
  }

  static Json json_changes(const RateChanges& rates) {
    Json list = Json::array();
    for (const RateChange& change : rates.changes) {
      list.push_back({{"measurement", change.measurement},
                      {"a", json_number(change.a)},
                      {"b", json_number(change.b)}});
    }
    return {{"compared", rates.compared}, {"differences", std::move(list)}};
  }

  static std::string widest(const RateChanges& rates) {
    if (rates.changes.empty()) return "";
    const RateChange& change = rates.changes.front();
    return fmt::format("{} ({} -> {})", change.measurement, format_rate(change.a),
                       format_rate(change.b));
  }

  static std::string left_out(std::string_view why, const std::vector<std::string>& names) {
    if (names.empty()) return "";
    constexpr std::size_t kNamesShown = 3;
    const auto end =
        names.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), kNamesShown));
    return printable(fmt::format("{} left out, {}: {}{}", names.size(), why,
                                 fmt::join(names.begin(), end, ", "),
                                 end == names.end() ? "" : ", ...")) +
           "\n";
  }

  std::vector<std::string> names_for_a(const EventMatch& match) const {
    return suggested_names(match.a, a_.events, match.b, b_.events);
  }
  std::vector<std::string> names_for_b(const EventMatch& match) const {
    return suggested_names(match.b, b_.events, match.a, a_.events);
  }

  // "0x31 INST_ALL?"
  static std::string with_suggestions(const std::vector<EventId>& ids, const DiffSide& side,
                                      const std::vector<std::string>& names) {
    if (names.empty()) return labelled_ids(ids, side.events);
    return fmt::format("{} ({}?)", labelled_ids(ids, side.events), fmt::join(names, "? "));
  }

  std::string numbering() const {
    if (!diff_.any_id_in_common) {
      return "The two sides measured no ids in common, so no events are compared.\n";
    }
    const std::string evidence = fmt::format("{} of the {} matched by behaviour kept their id",
                                             diff_.kept_their_id, diff_.matched_by_behaviour);
    if (diff_.same_ids)
      return fmt::format("Ids are taken to mean the same on both sides: {}.\n", evidence);
    return fmt::format("Ids are not taken to mean the same on both sides: {}.{}\n", evidence,
                       diff_.matched_by_behaviour == 0 ? " If they do, give --same-ids." : "");
  }

  std::string changed_events() const {
    Table rows({{"event"},
                {"similarity", Align::Right},
                {"differs in", Align::Right},
                {"most in (A -> B)"}});
    std::size_t alike = 0;
    for (const EventMatch& match : diff_.matches) {
      if (match.a != match.b) continue;
      if (match.rates.changes.empty()) {
        ++alike;
        continue;
      }
      rows.add({with_suggestions(match.b, b_, names_for_b(match)),
                fmt::format("{:.2f}", match.similarity),
                fmt::format("{} of {}", match.rates.changes.size(), match.rates.compared),
                widest(match.rates)});
    }
    return fmt::format("{}\nNo difference in {}.\n", rows.empty() ? "" : "\n" + rows.text(),
                       count_of(alike, rows.empty() ? "event" : "other event"));
  }

  std::string renumbered_events() const {
    Table singles({{"A"}, {"B"}, {"similarity", Align::Right}, {"differs in", Align::Right}});
    std::string groups;
    for (const EventMatch& match : diff_.matches) {
      if (diff_.same_ids && match.a == match.b) continue;
      const std::string in_a = with_suggestions(match.a, a_, names_for_a(match));
      const std::string in_b = with_suggestions(match.b, b_, names_for_b(match));
      if (match.ambiguous()) {
        groups += fmt::format("  A: {}\n  B: {}\n\n", printable(in_a), printable(in_b));
      } else {
        singles.add({in_a, in_b, fmt::format("{:.2f}", match.similarity),
                     fmt::format("{} of {}", match.rates.changes.size(), match.rates.compared)});
      }
    }
    std::string text;
    if (!singles.empty()) {
      text += "\nMatched by behaviour. A (NAME?) is only a suggestion, from the other side.\n" +
              singles.text();
    }
    if (!groups.empty()) {
      groups.pop_back();
      text +=
          "\nGroups in which the counts do not say which is which. A (NAME?) is a suggestion.\n" +
          groups;
    }
    return text;
  }

  const Diff& diff_;
  const DiffSide& a_;
  const DiffSide& b_;
};

}  // namespace

std::string render_diff(const Diff& diff, const DiffSide& a, const DiffSide& b, Format format,
                        const TableDiff& instructions) {
  const DiffReport report(diff, a, b);
  if (format == Format::Csv) return report.csv();
  if (format == Format::Json) {
    Json document = report.json();
    if (instructions.compared > 0) document["instructions"] = table_diff_json(instructions);
    return json_text(document);
  }
  return report.text() + (instructions.compared > 0 ? '\n' + table_diff_section(instructions) : "");
}

}  // namespace m1pmu

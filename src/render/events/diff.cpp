#include "render/events/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/id_list.h"
#include "render/instructions/table_diff.h"

namespace m1pmu {
namespace {

class DiffReport {
 public:
  DiffReport(const Diff& diff, const DiffSide& a, const DiffSide& b) : diff_(diff), a_(a), b_(b) {}

  // In CSV there is a line for each difference, and one for each match or unmatched event without
  // any.
  Row document() const {
    const auto match = [&](const EventMatch& one) { return match_row(one); };
    const Row cycles = changes_fields(diff_.cycles) + table_only({{"match", "cycles"}});
    return source_fields(a_.source, b_.source) +
           Row{{"measurements", Row{{"shared", diff_.shared},
                                    {"only_a", diff_.measured_only_in_a},
                                    {"only_b", diff_.measured_only_in_b},
                                    {"other_code", diff_.other_code}}},
               {"same_ids", diff_.same_ids},
               {"cycles", cycles}} +
           only_if(diff_.cycles.compared > 0, table_only({{"cycles", Cell::lines({cycles})}})) +
           Row{{"matches", Cell::lines(each_of(diff_.matches, match))},
               lone_events("only_a", diff_.only_in_a, a_),
               lone_events("only_b", diff_.only_in_b, b_),
               {"any_id_in_common", diff_.any_id_in_common},
               lone_events("not_measured_in_b", diff_.not_measured_in_b, a_),
               lone_events("not_measured_in_a", diff_.not_measured_in_a, b_)};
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
  Row id_columns(const std::vector<EventId>& ids, const DiffSide& side) const {
    std::vector<std::string> names =
        each_of(ids, [&](EventId id) { return side.events.at(id).marked_name(); });
    std::erase(names, "");
    const std::string suffix = &side == &a_ ? "_a" : "_b";
    return table_only({{"ids" + suffix, id_cells(ids)}, {"names" + suffix, names}});
  }

  Field lone_events(const std::string& kind, const std::vector<EventId>& ids,
                    const DiffSide& side) const {
    return {kind, Cell::lines(each_of(ids, [&](EventId id) {
              return event_fields(side.events.at(id)) + id_columns({id}, side) +
                     table_only({{"match", kind}});
            }))};
  }

  Row match_row(const EventMatch& match) const {
    const auto events = [](const std::vector<EventId>& ids, const DiffSide& side) {
      return each_of(ids, [&](EventId id) { return event_fields(side.events.at(id)); });
    };
    const Row suggested = {{"a", names_for_a(match), "suggested_for_a"},
                           {"b", names_for_b(match), "suggested_for_b"}};
    return Row{{"a", events(match.a, a_)},
               {"b", events(match.b, b_)},
               {"ambiguous", Cell(match.ambiguous()).spelt(match.ambiguous() ? "group" : "single"),
                "match"},
               {"basis", match.basis == MatchBasis::Id ? "id" : "behaviour"},
               {"similarity", match.similarity},
               {"suggested_names", suggested}} +
           table_only(suggested) + id_columns(match.a, a_) + id_columns(match.b, b_) +
           changes_fields(match.rates);
  }

  static Row changes_fields(const RateChanges& rates) {
    const auto change = [](const RateChange& one) {
      return Row{{"measurement", one.measurement}, {"a", one.a, "rate_a"}, {"b", one.b, "rate_b"}};
    };
    return Row{{"compared", rates.compared},
               {"differences", Cell::lines(each_of(rates.changes, change))}} +
           only_if(rates.changes.empty(), own_line());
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
  const bool has_instructions = instructions.compared > 0;
  if (format != Format::Text) {
    return data_text(report.document() + only_if(has_instructions,
                                                 {{"instructions", table_diff_row(instructions)}}),
                     format,
                     "backend_a,core_a,backend_b,core_b,match,ids_a,names_a,ids_b,names_b,"
                     "suggested_for_a,suggested_for_b,basis,similarity,measurement,rate_a,rate_b");
  }
  return report.text() + (has_instructions ? '\n' + table_diff_section(instructions) : "");
}

}  // namespace m1pmu

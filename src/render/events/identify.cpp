#include "render/events/identify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/format/id_list.h"

namespace m1pmu {
namespace {

// Both are in the order of their enumerations.
constexpr std::array kTableVerdictWords = {"agrees", "possible", "untested", "disagrees"};
constexpr std::array kTrialOutcomeWords = {"fits", "open", "ruled out"};

Row identified_row(const IdentifiedEvent& event) {
  const bool named = !event.name.empty();
  return {
      {"id", to_string(event.id)},
      {"name", text_or_none(event.name)},
      {"name_inferred", Cell(named).spelt(named ? "yes" : ""), "inferred"},
      {"standing", to_string(event.standing())},
      {"candidates", event.candidates},
      {"untested", event.untested},
      {"twin", event.twin ? Cell(to_string(*event.twin)) : Cell()},
      {"meaning", text_or_none(event.meaning)},
      {"description", text_or_none(event.description)},
      {"counters",
       event.counters ? Cell(event.counters->list()).spelt(to_string(*event.counters)) : Cell()},
      {"evidence",
       Cell(each_of(event.evidence, [](const NameEvidence& one) { return one.text(); }), "; ")}};
}

Row open_name_row(const OpenName& open) {
  return {{"name", open.name},
          {"ids", id_cells(open.ids)},
          {"untested_ids", id_cells(open.untested)},
          {"decide", open.decide},
          {"pairs", open.pairs},
          {"instructions", open.instructions}};
}

Row table_check_row(const TableCheck& check) {
  return {{"id", to_string(check.id)},
          {"name", check.name},
          {"verdict", kTableVerdictWords[static_cast<std::size_t>(check.verdict)]},
          {"detail", text_or_none(check.detail)}};
}

std::string names_in_lines(const std::string& heading, const std::vector<std::string>& names) {
  constexpr std::size_t kWidth = 96;
  if (names.empty()) return {};
  std::string text = "\n" + heading;
  std::size_t used = kWidth;
  for (const std::string& name : names) {
    if (used + name.size() >= kWidth) {
      text += "\n ";
      used = 1;
    }
    text.append(" ") += name;
    used += name.size() + 1;
  }
  return text + "\n";
}

std::string open_names_text(const Identification& found) {
  constexpr std::size_t kMostIdsShown = 8;
  std::string text;
  for (const OpenName& open : found.open) {
    const std::string untested =
        open.untested.empty()
            ? ""
            : fmt::format("; {} not tested", count_of(open.untested.size(), "id"));
    text += fmt::format(
        "  {}: {}{}\n    {}\n", open.name,
        open.ids.size() > kMostIdsShown ? count_of(open.ids.size(), "id") : id_list(open.ids),
        untested, printable(open.decide));
  }
  return text.empty()
             ? text
             : "\nNot decided, with the ids that passed some test and what would decide:\n" + text;
}

std::string table_checks_text(std::span<const TableCheck> checks, const Source& source) {
  if (checks.empty()) return {};
  std::array<std::size_t, kTableVerdictWords.size()> counts{};
  std::string details;
  for (const TableCheck& check : checks) {
    ++counts[static_cast<std::size_t>(check.verdict)];
    if (check.verdict != TableCheck::Verdict::Disagrees) continue;
    details += fmt::format("  {} {}: {}\n", to_string(check.id), check.name, check.detail);
  }
  return fmt::format(
      "\nOf the {} in the table for {}, the counts confirm {}, allow {}, do not test {} and "
      "contradict {}.\n{}",
      count_of(checks.size(), "name"), source.chip, counts[0], counts[1], counts[2], counts[3],
      details);
}

std::string identification_text(const Identification& found, std::span<const TableCheck> checks,
                                const Source& source) {
  Table named({{"id"}, {"name"}, {"counters"}, {"counts"}});
  Table twins({{"ids"}, {"names"}, {"counts"}});
  Table ours({{"id"}, {"counters"}, {"counts"}});
  for (const IdentifiedEvent& event : found.events) {
    const std::string counters = event.counters ? to_string(*event.counters) : "-";
    if (event.standing() == Standing::Named) {
      named.add({to_string(event.id), event.name + "?", counters, event.description});
    } else if (event.twin && !event.name.empty()) {
      twins.add({id_list({event.id, *event.twin}),
                 fmt::format("{}?", fmt::join(event.candidates, "? ")), event.description});
    } else if (!event.meaning.empty()) {
      ours.add({to_string(event.id), counters, event.meaning});
    }
  }
  std::string text = fmt::format("{}\n{} counted, and {} got one of Apple's names.\n",
                                 trim(describe_source(source)), count_of(found.events.size(), "id"),
                                 found.count(Standing::Named));
  if (!named.empty()) {
    text +=
        "\nEach name is inferred from counts, which its ? says. --why NAME shows the evidence.\n" +
        named.text(2);
  }
  if (!twins.empty()) {
    text += fmt::format(
        "\nAnother {} are twins: two ids count alike, and have two names in either order.\n"
        "The first id stands for both, under the first name.\n{}",
        found.count(Standing::Twin), twins.text(2));
  }
  text += open_names_text(found);
  if (!ours.empty()) text += "\nWith no name, but a known meaning:\n" + ours.text(2);
  return text + names_in_lines("Tested in full, and no id counts as they should:", found.absent) +
         names_in_lines("Not tested enough to find them or to rule them out:", found.untested) +
         table_checks_text(checks, source);
}

const char* trial_outcome_word(MeaningTrial::Outcome outcome) {
  return kTrialOutcomeWords[static_cast<std::size_t>(outcome)];
}

Row meaning_trial_row(const MeaningTrial& trial) {
  const auto check_row = [](const MeaningTrial::Check& check) {
    return Row{{"outcome", trial_outcome_word(check.outcome)}, {"check", check.text}};
  };
  return {{"id", to_string(trial.id)},
          {"outcome", trial_outcome_word(trial.outcome)},
          {"checks", Cell::lines(each_of(trial.checks, check_row))}};
}

}  // namespace

std::string render_identification(const Identification& found, std::span<const TableCheck> checks,
                                  const Source& source, Format format) {
  if (format == Format::Text) return identification_text(found, checks, source);
  return data_text(
      source_fields(source) + Row{{"events", Cell::lines(each_of(found.events, identified_row))},
                                  {"open", each_of(found.open, open_name_row)},
                                  {"absent", found.absent},
                                  {"untested", found.untested},
                                  {"table", each_of(checks, table_check_row)}},
      format,
      "backend,chip,core,id,name,inferred,candidates,meaning,counters,description,evidence,"
      "standing,twin,untested");
}

std::string render_meaning_trials(const std::string& name, std::span<const MeaningTrial> trials,
                                  const Source& source, Format format) {
  if (format != Format::Text) {
    const Row ids = {{"name", name}, {"ids", Cell::lines(each_of(trials, meaning_trial_row))}};
    return data_text(source_fields(source) + ids, format, "backend,name,id,outcome,check");
  }
  std::string text = fmt::format("{}\n", trim(describe_source(source)));
  if (trials.empty()) text += fmt::format("Nothing that was measured provokes {}.\n", name);
  for (const MeaningTrial& trial : trials) {
    text += fmt::format("\n{} as {}: {}\n", to_string(trial.id), name,
                        trial_outcome_word(trial.outcome));
    for (const auto& [outcome, check] : trial.checks) {
      text += fmt::format("  {:<9}  {}\n", trial_outcome_word(outcome), printable(check));
    }
  }
  return text;
}

}  // namespace m1pmu

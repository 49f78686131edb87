#include "render/events/identify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "render/format/id_list.h"
#include "render/format/json.h"

namespace m1pmu {
namespace {

// Both are in the order of their enumerations.
constexpr std::array kTableVerdictWords = {"agrees", "possible", "untested", "disagrees"};
constexpr std::array kTrialOutcomeWords = {"fits", "open", "ruled out"};

Json json_unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string identified_counters(const IdentifiedEvent& event) {
  return event.counters ? to_string(*event.counters) : "";
}

Json identification_json(const Identification& found, std::span<const TableCheck> checks,
                         const Source& source) {
  Json events = Json::array();
  for (const IdentifiedEvent& event : found.events) {
    events.push_back({{"id", to_string(event.id)},
                      {"name", json_unless_empty(event.name)},
                      {"name_inferred", !event.name.empty()},
                      {"candidates", event.candidates},
                      {"meaning", json_unless_empty(event.meaning)},
                      {"description", json_unless_empty(event.description)},
                      {"counters", event.counters ? Json(event.counters->list()) : Json()},
                      {"evidence", event.evidence}});
  }
  Json open = Json::array();
  for (const OpenName& one : found.open) {
    open.push_back({{"name", one.name},
                    {"ids", json_ids(one.ids)},
                    {"decide", one.decide},
                    {"pairs", one.pairs},
                    {"instructions", one.instructions}});
  }
  Json table = Json::array();
  for (const TableCheck& check : checks) {
    table.push_back({{"id", to_string(check.id)},
                     {"name", check.name},
                     {"verdict", kTableVerdictWords[static_cast<std::size_t>(check.verdict)]},
                     {"detail", json_unless_empty(check.detail)}});
  }
  return {{"source", json_source(source)}, {"events", std::move(events)},
          {"open", std::move(open)},       {"absent", found.absent},
          {"untested", found.untested},    {"table", std::move(table)}};
}

std::string identification_csv(const Identification& found, const Source& source) {
  Table rows({{"backend"},
              {"chip"},
              {"core"},
              {"id"},
              {"name"},
              {"inferred"},
              {"candidates"},
              {"meaning"},
              {"counters"},
              {"description"},
              {"evidence"}});
  for (const IdentifiedEvent& event : found.events) {
    rows.add({source.backend, source.chip, source.core, to_string(event.id), event.name,
              event.name.empty() ? "" : "yes", fmt::format("{}", fmt::join(event.candidates, " ")),
              event.meaning, identified_counters(event), event.description,
              fmt::format("{}", fmt::join(event.evidence, "; "))});
  }
  return rows.csv();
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
    text += fmt::format(
        "  {}: {}\n    {}\n", open.name,
        open.ids.size() > kMostIdsShown ? count_of(open.ids.size(), "id") : id_list(open.ids),
        printable(open.decide));
  }
  return text.empty() ? text
                      : "\nNot decided, with the ids that are left and what would decide:\n" + text;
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
  Table ours({{"id"}, {"counters"}, {"counts"}});
  for (const IdentifiedEvent& event : found.events) {
    const std::string counters = event.counters ? identified_counters(event) : "-";
    if (!event.name.empty()) {
      named.add({to_string(event.id), event.name + "?", counters, event.description});
    } else if (!event.meaning.empty()) {
      ours.add({to_string(event.id), counters, event.meaning});
    }
  }
  std::string text = fmt::format("{}\n{} counted, and {} got one of Apple's names.\n",
                                 trim(describe_source(source)), count_of(found.events.size(), "id"),
                                 found.named());
  if (!named.empty()) {
    text +=
        "\nEach name is inferred from counts, which its ? says. --why NAME shows the evidence.\n" +
        named.text(2);
  }
  text += open_names_text(found);
  if (!ours.empty()) text += "\nWith no name, but a known meaning:\n" + ours.text(2);
  return text + names_in_lines("Provoked, but no id counts as they should:", found.absent) +
         names_in_lines("Not provoked by anything that was measured:", found.untested) +
         table_checks_text(checks, source);
}

const char* trial_outcome_word(MeaningTrial::Outcome outcome) {
  return kTrialOutcomeWords[static_cast<std::size_t>(outcome)];
}

}  // namespace

std::string render_identification(const Identification& found, std::span<const TableCheck> checks,
                                  const Source& source, Format format) {
  if (format == Format::Json) return json_text(identification_json(found, checks, source));
  if (format == Format::Csv) return identification_csv(found, source);
  return identification_text(found, checks, source);
}

std::string render_meaning_trials(const std::string& name, std::span<const MeaningTrial> trials,
                                  const Source& source, Format format) {
  std::string text = fmt::format("{}\n", trim(describe_source(source)));
  if (trials.empty()) text += fmt::format("Nothing that was measured provokes {}.\n", name);
  Table rows({{"backend"}, {"name"}, {"id"}, {"outcome"}, {"check"}});
  Json ids = Json::array();
  for (const MeaningTrial& trial : trials) {
    const std::string id = to_string(trial.id);
    text += fmt::format("\n{} as {}: {}\n", id, name, trial_outcome_word(trial.outcome));
    Json checks = Json::array();
    for (const auto& [outcome, check] : trial.checks) {
      text += fmt::format("  {:<9}  {}\n", trial_outcome_word(outcome), printable(check));
      rows.add({source.backend, name, id, trial_outcome_word(outcome), check});
      checks.push_back({{"outcome", trial_outcome_word(outcome)}, {"check", check}});
    }
    ids.push_back({{"id", id}, {"outcome", trial_outcome_word(trial.outcome)}, {"checks", checks}});
  }
  if (format == Format::Json) {
    return json_text({{"source", json_source(source)}, {"name", name}, {"ids", std::move(ids)}});
  }
  return format == Format::Csv ? rows.csv() : text;
}

}  // namespace m1pmu

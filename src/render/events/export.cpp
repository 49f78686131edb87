#include "render/events/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include "base/text.h"
#include "chip/published.h"
#include "render/events/event_table.h"
#include "render/events/explain.h"
#include "render/format/id_list.h"
#include "render/format/json.h"
#include "render/format/markup.h"
#include "render/format/table.h"

namespace m1pmu {
namespace {

constexpr std::string_view kExportLegend =
    "What is marked as a guess was inferred from counts, or is a public guess: it is not from "
    "Apple.";

// What an export rests on.
struct ExportOrigin {
  const Chip& chip;
  const Source* source = nullptr;  // null for a table alone

  bool simulated() const { return source && source->simulated(); }
  std::string text() const {
    return source ? describe_source(*source) : fmt::format("the event table of {}", chip.phrase());
  }
};

bool is_letter_or_digit(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

// Names that C and perf's command line both take, no two alike in any letter case.
std::map<EventId, std::string> export_identifiers(std::span<const CatalogueEntry> catalogue) {
  std::map<EventId, std::string> identifiers;
  std::set<std::string> taken{"LAST"};  // ends the driver's enum
  for (const CatalogueEntry& entry : catalogue) {
    const std::string suffix = fmt::format("_{:02x}", entry.event.id.value);
    std::string name = entry.event.name.empty() ? "UNKNOWN" + suffix : to_upper(entry.event.name);
    std::replace_if(
        name.begin(), name.end(), [](char letter) { return !is_letter_or_digit(letter); }, '_');
    if (std::isupper(static_cast<unsigned char>(name.front())) == 0) name.insert(0, "EVENT_");
    while (!taken.insert(to_upper(name)).second) name += suffix;
    identifiers[entry.event.id] = name;
  }
  return identifiers;
}

// What the recording suggests that the event counts; empty if nothing.
std::string inferred_meaning(const CatalogueEntry& entry) {
  const Explanation& found = entry.explanation;
  if (found.twin_of_cycles) return "a twin of cycles (inferred)";
  if (found.kind != RuleKind::None) {
    return fmt::format(
        "{} (inferred; right in {} of {}{}{})", found.rule, found.support - found.wrong,
        count_of(found.support, "measurement"),
        found.exceptions.empty() ? "" : "; exceptions: ", exception_list(found.exceptions));
  }
  const auto raises = [](const Move& move) { return is_provoked(move.finding->verdict); };
  const auto raisers = std::count_if(entry.moves.begin(), entry.moves.end(), raises);
  if (raisers == 0) return "";
  const Move& first = entry.moves.front();
  return fmt::format("raised by {} ({}){}", first.pair->name, to_string(first.finding->verdict),
                     raisers > 1 ? " and " + count_of(raisers - 1, "other pair") : "");
}

// What can be said of an event beyond its name and its description.
std::vector<std::string> export_remarks(const CatalogueEntry& entry, const ExportOrigin& origin) {
  std::vector<std::string> remarks;
  const Explanation& found = entry.explanation;
  if (const std::string meaning = inferred_meaning(entry); !meaning.empty()) {
    remarks.push_back("guess: " + meaning);
  } else if (origin.source && !entry.counted) {
    remarks.emplace_back(entry.measured ? "never counted in this recording" : "not measured");
  } else if (origin.source) {
    remarks.emplace_back(found.enough_evidence ? "no rule found" : "not enough evidence");
  }
  for (const Conflict& conflict : entry.conflicts) {
    // counters_basis() already gives both masks.
    if (conflict.kind != ConflictKind::Mask) remarks.push_back("conflict: " + conflict.message);
  }
  if (!entry.chosen_among.empty()) {
    remarks.push_back(
        "guess: only a candidate for this name, the closest to the fixed counter of " +
        id_list(entry.chosen_among));
  } else if (entry.event.name_inferred) {
    remarks.emplace_back("guess: the name is inferred from counts");
  }
  if (!found.same_as.empty()) remarks.push_back("not told apart from " + id_list(found.same_as));
  if (entry.event.name.empty() && !entry.event.guess.empty()) {
    remarks.push_back("public guess: " + entry.event.guess);
  }
  return remarks;
}

// What usable_counters() rests on.
std::string counters_basis(const CatalogueEntry& entry, const ExportOrigin& origin) {
  const Event& event = entry.event;
  const std::string listed = event.counters_assumed ? "guess: as on another chip" : "listed";
  if (!entry.measured_counters) return event.counters_known ? listed : "guess: not measured";
  std::string how = origin.simulated() ? "simulated" : "measured";
  if (!event.counters_known || event.counters == *entry.measured_counters) return how;
  return fmt::format("{} on {}; {} {}", how, to_string(*entry.measured_counters),
                     event.counters_assumed ? "assumed on" : "listed on",
                     to_string(event.counters));
}

std::string counters_with_basis(const CatalogueEntry& entry, const ExportOrigin& origin) {
  return fmt::format("{} ({})", to_string(entry.usable_counters()), counters_basis(entry, origin));
}

// Nothing in the text can end the comment, start another or form a trigraph.
std::string c_comment(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    const std::string last_two{safe.empty() ? ' ' : safe.back(), letter};
    if (last_two == "*/" || last_two == "/*" || last_two == "??") safe += ' ';
    safe += letter;
  }
  return "/* " + safe + " */";
}

std::string c_counter_mask(const CatalogueEntry& entry) {
  const CounterMask mask = entry.usable_counters();
  std::vector<std::string> terms;
  if (mask == kProgrammableCounters) {
    terms.emplace_back("ANY_BUT_0_1");
  } else {
    for (const Counter counter : mask.list()) terms.push_back(fmt::format("BIT({})", counter));
  }
  if (const auto fixed = entry.event.fixed_counter) terms.push_back(fmt::format("BIT({})", *fixed));
  return terms.empty() ? "0" : fmt::format("{}", fmt::join(terms, " | "));
}

// The driver keeps these flags above the id, in one word with it. Linux 6.15 added the last two.
std::string c_driver_flags(int id_bits) {
  std::string lines;
  for (const char* flag : {"USER", "KERNEL", "HOST", "GUEST"}) {
    lines +=
        fmt::format("\t{:<55} = BIT({}),\n", fmt::format("M1_PMU_CFG_COUNT_{}", flag), id_bits++);
  }
  return lines;
}

// The rest of the driver does not compile without the events of the fixed counters.
std::string c_missing_events(std::span<const CatalogueEntry> catalogue) {
  std::string lines;
  for (const Counter fixed : {kCycleCounter, kInstructionCounter}) {
    const auto is_it = [&](const CatalogueEntry& one) { return one.event.fixed_counter == fixed; };
    if (std::ranges::any_of(catalogue, is_it)) continue;
    lines +=
        fmt::format("\t/* The driver needs {}, and no id is known to be it. Run m1pmu map. */\n",
                    name_of_fixed_event(fixed));
  }
  return lines;
}

std::string export_linux(std::span<const CatalogueEntry> catalogue, const ExportOrigin& origin) {
  const auto identifiers = export_identifiers(catalogue);
  // Only the ids of an unknown chip show how wide its selectors are.
  int id_bits = origin.chip == unknown_chip() ? 8 : origin.chip.selector_bits;
  std::string events = c_missing_events(catalogue);
  std::string affinities;
  for (const CatalogueEntry& entry : catalogue) {
    const std::string name = "M1_PMU_PERFCTR_" + identifiers.at(entry.event.id);
    if (entry.event.id.value > 0xff) id_bits = 16;
    for (const std::string& remark : export_remarks(entry, origin)) {
      events += fmt::format("\t{}\n", c_comment(remark));
    }
    events += fmt::format("\t{:<55} = {},\n", name, to_string(entry.event.id));
    const std::string mask = c_counter_mask(entry);
    if (mask == "ANY_BUT_0_1" && entry.event.counters == kProgrammableCounters) continue;
    affinities += fmt::format("\t{:<55} = {}, {}\n", "[" + name + "]", mask,
                              c_comment(counters_basis(entry, origin)));
  }
  return fmt::format(
      "{source}\n{legend}\n\n"
      "#define M1_PMU_CFG_EVENT\tGENMASK({top_bit}, 0)\n"
      "#define ANY_BUT_0_1\tGENMASK(9, 2)\n\n"
      "enum m1_pmu_events {{\n{events}\n\t{last_name:<55} = {last:#x},\n\n{flags}}};\n\n"
      "/* The first line is a guess for any event whose counters are neither listed nor seen. */\n"
      "static const u16 m1_pmu_event_affinity[M1_PMU_PERFCTR_LAST + 1] = {{\n"
      "\t{every:<55} = ANY_BUT_0_1,\n{affinities}}};\n",
      fmt::arg("source", c_comment("Written by m1pmu export from " + origin.text())),
      fmt::arg("legend", c_comment(kExportLegend)), fmt::arg("events", events),
      fmt::arg("last_name", "M1_PMU_PERFCTR_LAST"), fmt::arg("last", (1U << id_bits) - 1),
      fmt::arg("top_bit", id_bits - 1), fmt::arg("flags", c_driver_flags(id_bits)),
      fmt::arg("every", "[0 ... M1_PMU_PERFCTR_LAST]"), fmt::arg("affinities", affinities));
}

// The format has no place for a header or a mask, so each event's descriptions carry them.
std::string export_perf_json(std::span<const CatalogueEntry> catalogue,
                             const ExportOrigin& origin) {
  const auto identifiers = export_identifiers(catalogue);
  Json list = Json::array();
  for (const CatalogueEntry& entry : catalogue) {
    const std::vector<std::string> remarks = export_remarks(entry, origin);
    std::string description = entry.event.description;
    if (description.empty() && remarks.empty()) description = "No description is known";
    const std::string mark = fmt::format("{}{}", origin.simulated() ? "[SIMULATED] " : "",
                                         entry.event.name_inferred ? "[inferred name] " : "");
    const std::string in_full =
        fmt::format("{}{}{}{}. Counters {}. Source: {}", mark, description,
                    description.empty() || remarks.empty() ? "" : " - ", fmt::join(remarks, "; "),
                    counters_with_basis(entry, origin), origin.text());
    list.push_back({{"EventName", identifiers.at(entry.event.id)},
                    {"EventCode", to_string(entry.event.id)},
                    {"BriefDescription",
                     mark + printable(description.empty() ? remarks.front() : description)},
                    {"PublicDescription", printable(in_full)}});
  }
  return json_text(list);
}

std::string export_markdown(std::span<const CatalogueEntry> catalogue, const ExportOrigin& origin) {
  std::string text = fmt::format(
      "Written by m1pmu export from **{}**.\n\n{}\n\n"
      "| Id | Name | Counters | Description | {} |\n|---|---|---|---|---|\n",
      escape_markdown(trim(origin.text())), kExportLegend,
      origin.simulated() ? "Results (SIMULATED)" : "Results");
  for (const CatalogueEntry& entry : catalogue) {
    text += fmt::format(
        "| {} | {} | {} | {} | {} |\n", to_string(entry.event.id),
        escape_markdown(entry.event.marked_name()), counters_with_basis(entry, origin),
        escape_markdown(entry.event.description),
        escape_markdown(fmt::format("{}", fmt::join(export_remarks(entry, origin), "; "))));
  }
  return text;
}

std::string export_tsv(std::span<const CatalogueEntry> catalogue, const ExportOrigin& origin) {
  std::vector<Event> events;
  for (const CatalogueEntry& entry : catalogue) {
    Event& event = events.emplace_back(entry.event);
    if (entry.measured_counters && !entry.usable_counters().empty()) {
      event.counters = entry.usable_counters();
      event.counters_known = true;
      event.counters_assumed = false;
    }
    const std::string meaning = inferred_meaning(entry);
    if (event.description.empty() && !meaning.empty()) event.description = "guess: " + meaning;
  }
  return origin.source ? render_event_table(events, *origin.source)
                       : render_event_table(events, origin.chip);
}

std::string export_catalogue(std::span<const CatalogueEntry> catalogue, const ExportOrigin& origin,
                             ExportFormat format) {
  if (format == ExportFormat::Linux) return export_linux(catalogue, origin);
  if (format == ExportFormat::PerfJson) return export_perf_json(catalogue, origin);
  if (format == ExportFormat::Tsv) return export_tsv(catalogue, origin);
  return export_markdown(catalogue, origin);
}

}  // namespace

std::string render_export(std::span<const CatalogueEntry> catalogue, const Source& source,
                          ExportFormat format) {
  return export_catalogue(catalogue, {find_chip(source.chip), &source}, format);
}

std::string render_export(const EventTable& table, ExportFormat format) {
  std::vector<CatalogueEntry> catalogue;
  for (const Event& event : table.events()) {
    if (!event.name.empty() || event.counters_known) catalogue.push_back({.event = event});
  }
  return export_catalogue(catalogue, {table.chip()}, format);
}

}  // namespace m1pmu

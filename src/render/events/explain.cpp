#include "render/events/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "render/format/id_list.h"

namespace m1pmu {
namespace {

// Rounded down, so that a rule with a counter-example never reads 100%.
std::string accuracy_text(std::optional<double> accuracy) {
  constexpr double kRoundingSlack = 1e-9;
  return accuracy ? fmt::format("{:.1f}%", std::floor(*accuracy * 1000 + kRoundingSlack) / 10) : "";
}

Json json_examples(const std::vector<Example>& examples) {
  Json list = Json::array();
  for (const Example& example : examples) {
    list.push_back({{"measurement", example.measurement},
                    {"code", example.code.empty() ? Json() : Json(example.code)},
                    {"measured", json_number(example.measured)},
                    {"predicted", json_number(example.predicted)}});
  }
  return list;
}

Json json_exceptions(const std::vector<RuleException>& exceptions) {
  Json list = Json::array();
  for (const RuleException& one : exceptions) {
    list.push_back({{"class", one.name}, {"mnemonics", one.mnemonics}, {"wrong", one.wrong}});
  }
  return list;
}

std::string top_raiser(const Explanation& one) {
  if (one.raised_by.empty()) return "";
  const Example& top = one.raised_by.front();
  return fmt::format("highest in {} ({})", top.measurement, format_rate(top.measured));
}

std::string explanations_csv(const std::vector<Explanation>& events, const Source& source,
                             const EventTable& table) {
  Table csv({{"backend"},
             {"chip"},
             {"core"},
             {"id"},
             {"name"},
             {"kind"},
             {"rule"},
             {"accuracy"},
             {"support"},
             {"mnemonics"},
             {"wrong"},
             {"further_accuracy"},
             {"further_support"},
             {"same_as"},
             {"raised_most_by"},
             {"advice"},
             {"held_out_accuracy"},
             {"exceptions"}});
  for (const Explanation& one : events) {
    csv.add({source.backend, source.chip, source.core, to_string(one.event),
             table.at(one.event).marked_name(), std::string(to_string(one.kind)), one.rule,
             csv_number(one.accuracy), std::to_string(one.support), std::to_string(one.mnemonics),
             one.accuracy ? std::to_string(one.wrong) : "", csv_number(one.further_accuracy),
             std::to_string(one.further_support), id_list(one.same_as),
             one.raised_by.empty() ? "" : one.raised_by.front().measurement, one.advice,
             csv_number(one.held_out_accuracy), exception_list(one.exceptions)});
  }
  return csv.csv();
}

std::string summary_line(const Explanation& one) {
  std::string text = one.rule;
  if (one.kind == RuleKind::None) text = (one.enough_evidence ? "none; " : "") + top_raiser(one);
  if (one.kind != RuleKind::None && !one.exceptions.empty()) {
    constexpr std::size_t kClassesShown = 2;
    text += "; except " + exception_list(one.exceptions, kClassesShown);
  }
  if (!one.same_as.empty()) text += fmt::format(" [same as {}]", id_list(one.same_as));
  return text;
}

std::string explanations_overview(const Explanations& found, const EventTable& table) {
  Table judged(
      {{"id"}, {"name"}, {"accuracy", Align::Right}, {"of", Align::Right}, {"inferred rule"}});
  Table thin({{"id"}, {"name"}, {"active in", Align::Right}, {""}});
  std::vector<EventId> quiet;
  for (const Explanation& one : found.events) {
    const std::string id = to_string(one.event);
    const std::string name = table.at(one.event).marked_name();
    const bool has_rule = one.kind != RuleKind::None;
    if (one.enough_evidence) {
      judged.add({id, name, has_rule ? accuracy_text(one.accuracy) : "",
                  std::to_string(one.support), summary_line(one)});
    } else if (one.support > 0) {
      thin.add({id, name, std::to_string(one.support), summary_line(one)});
    } else {
      quiet.push_back(one.event);
    }
  }
  std::string text = judged.empty() ? "" : "\n" + judged.text();
  if (!thin.empty())
    text += "\nNot enough evidence; measure more kinds of code that raise them:\n" + thin.text();
  if (!quiet.empty()) {
    text += "\nNot enough evidence; they count too rarely in this code:\n" + wrapped_ids(quiet);
  }
  return text + fmt::format(
                    "\n{}, {} of them at 99% or better on unseen mnemonics.\n"
                    "Name an event to see its evidence, or what to measure.\n",
                    count_of(found.distinct_rules(), "different rule"),
                    found.distinct_rules(kNearlyExact));
}

std::string exceptions_text(const std::vector<RuleException>& exceptions) {
  if (exceptions.empty()) return "";
  constexpr std::size_t kMnemonicsShown = 8;
  Table rows({{"exceptions"}, {"wrong", Align::Right}, {"mnemonics"}});
  for (const RuleException& one : exceptions) {
    rows.add({one.name, std::to_string(one.wrong), first_few(one.mnemonics, kMnemonicsShown)});
  }
  return "\n" + rows.text(2);
}

std::string examples_text(const std::string& title, const std::vector<Example>& examples) {
  if (examples.empty()) return "";
  const bool predicted = examples.front().predicted.has_value();
  Table rows({{title},
              {"measured", Align::Right},
              {predicted ? "predicted" : "", Align::Right},
              {"code"}});
  for (const Example& example : examples) {
    rows.add({example.measurement, format_rate(example.measured),
              example.predicted ? format_rate(*example.predicted) : "", example.code});
  }
  return "\n" + rows.text(2);
}

std::string explanation_text(const Explanation& one, const EventTable& table) {
  const auto line = [](std::string_view label, const std::string& text) {
    return fmt::format("  {:<10}{}\n", label, printable(text));
  };
  std::string text = printable(labelled_ids({one.event}, table)) + "\n";
  if (!one.enough_evidence) {
    text += line("rule", "none: not enough evidence. " + one.advice);
  } else if (one.kind == RuleKind::None) {
    text +=
        line("rule", fmt::format("none holds over its {}", count_of(one.support, "measurement")));
  } else {
    text += line("rule", one.rule + " (inferred)");
  }
  if (!one.best_try.empty()) text += line("best try", one.best_try + " (not established)");
  if (!one.uses.empty()) text += line("uses", labelled_ids(one.uses, table));
  if (one.accuracy) {
    text += line("accuracy", fmt::format("{} of {} of {}", accuracy_text(one.accuracy),
                                         count_of(one.support, "measurement"),
                                         count_of(one.mnemonics, "mnemonic")));
  }
  if (one.held_out_accuracy) {
    text += line("held out", accuracy_text(one.held_out_accuracy) +
                                 " when the search does not see the mnemonic that it predicts");
  }
  if (one.further_accuracy) {
    text += line("further", fmt::format("{} of {} that no search learns from",
                                        accuracy_text(one.further_accuracy),
                                        count_of(one.further_support, "measurement")));
  }
  if (!one.same_as.empty()) text += line("same as", labelled_ids(one.same_as, table));
  text += exceptions_text(one.exceptions);
  if (one.kind == RuleKind::None) return text + examples_text("highest in", one.raised_by);
  return text + examples_text("examples", one.examples) +
         examples_text(fmt::format("counter-examples ({})", one.wrong), one.counter_examples);
}

}  // namespace

std::string exception_list(const std::vector<RuleException>& exceptions, std::size_t most) {
  std::vector<std::string> items;
  items.reserve(exceptions.size());
  for (const RuleException& one : exceptions) {
    items.push_back(fmt::format("{} ({})", one.name, one.wrong));
  }
  return first_few(items, most);
}

Json json_explanation(const Explanation& explanation, const EventTable& table) {
  Json json = json_event(table.at(explanation.event));
  json["kind"] = to_string(explanation.kind);
  json["rule"] = explanation.kind == RuleKind::None ? Json() : Json(explanation.rule);
  json["accuracy"] = json_number(explanation.accuracy);
  json["same_as"] = json_ids(explanation.same_as);
  json["uses"] = json_ids(explanation.uses);
  json["best_try"] = explanation.best_try.empty() ? Json() : Json(explanation.best_try);
  json["support"] = explanation.support;
  json["mnemonics"] = explanation.mnemonics;
  json["wrong"] = explanation.accuracy ? Json(explanation.wrong) : Json();
  json["exceptions"] = json_exceptions(explanation.exceptions);
  json["held_out_accuracy"] = json_number(explanation.held_out_accuracy);
  json["further_accuracy"] = json_number(explanation.further_accuracy);
  json["further_support"] = explanation.further_support;
  json["enough_evidence"] = explanation.enough_evidence;
  json["advice"] =
      explanation.enough_evidence ? Json() : Json("not enough evidence. " + explanation.advice);
  json["examples"] = json_examples(explanation.examples);
  json["counter_examples"] = json_examples(explanation.counter_examples);
  json["raised_by"] = json_examples(explanation.raised_by);
  return json;
}

std::string render_explanations(const Explanations& found, const std::vector<EventId>& asked,
                                const Source& source, const EventTable& table, Format format) {
  std::vector<Explanation> events;
  events.reserve(asked.size());
  for (const EventId event : asked) events.push_back(found.of(event));
  if (asked.empty()) events = found.events;

  if (format == Format::Csv) return explanations_csv(events, source, table);
  if (format == Format::Json) {
    Json list = Json::array();
    for (const Explanation& one : events) list.push_back(json_explanation(one, table));
    return json_text({{"source", json_source(source)},
                      {"measurements", found.measurements},
                      {"mnemonics", found.mnemonics},
                      {"events", std::move(list)}});
  }
  std::string text = fmt::format("{}\n{} of {}\n", describe_source(source),
                                 count_of(found.measurements, "measurement"),
                                 count_of(found.mnemonics, "mnemonic"));
  if (events.empty()) {
    return text +
           "\nNot enough evidence: no event counted. Record one with 'm1pmu sweep -o FILE'.\n";
  }
  if (asked.empty()) return text + explanations_overview(found, table);
  for (const Explanation& one : events) text += "\n" + explanation_text(one, table);
  return text;
}

}  // namespace m1pmu

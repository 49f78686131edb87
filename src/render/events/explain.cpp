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

Row example_row(const Example& example) {
  return {{"measurement", example.measurement},
          {"code", text_or_none(example.code)},
          {"measured", example.measured},
          {"predicted", example.predicted}};
}

Row exception_row(const RuleException& one) {
  constexpr std::size_t kMnemonicsShown = 8;
  return {{"class", one.name},
          {"mnemonics", Cell(one.mnemonics).spelt(first_few(one.mnemonics, kMnemonicsShown))},
          {"wrong", one.wrong}};
}

std::string top_raiser(const Explanation& one) {
  if (one.raised_by.empty()) return "";
  const Example& top = one.raised_by.front();
  return fmt::format("highest in {} ({})", top.measurement, format_rate(top.measured));
}

std::string summary_line(const Explanation& one) {
  std::string text = one.rule;
  if (one.kind == RuleKind::None) text = (one.enough_evidence ? "none; " : "") + top_raiser(one);
  if (one.kind != RuleKind::None && !one.exceptions.empty()) {
    constexpr std::size_t kClassesShown = 2;
    text += "; except " + exception_list(one.exceptions, kClassesShown);
  }
  if (one.twin_of_cycles) {
    text = one.kind == RuleKind::None ? "a twin of cycles" : "a twin of cycles, which are " + text;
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
  const Table rows(
      {{.title = "exceptions", .field = "class"}, {"wrong", Align::Right}, {"mnemonics"}},
      each_of(exceptions, exception_row));
  return "\n" + rows.text(2);
}

std::string examples_text(const std::string& title, const std::vector<Example>& examples) {
  if (examples.empty()) return "";
  const bool predicted = examples.front().predicted.has_value();
  const Table rows({{.title = title, .field = "measurement"},
                    {"measured", Align::Right},
                    {predicted ? "predicted" : "", Align::Right, "predicted"},
                    {"code"}},
                   each_of(examples, example_row));
  return "\n" + rows.text(2);
}

std::string explanation_text(const Explanation& one, const EventTable& table) {
  const auto line = [](std::string_view label, const std::string& text) {
    return fmt::format("  {:<10}{}\n", label, printable(text));
  };
  std::string text = printable(labelled_ids({one.event}, table)) + "\n";
  if (one.twin_of_cycles) text += line("counts", "a twin of cycles (inferred)");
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
  const auto item = [](const RuleException& one) {
    return fmt::format("{} ({})", one.name, one.wrong);
  };
  return first_few(each_of(exceptions, item), most);
}

Row explanation_row(const Explanation& one, const EventTable& table) {
  const Cell advice = one.enough_evidence ? Cell() : Cell("not enough evidence. " + one.advice);
  return event_fields(table.at(one.event)) +
         Row{{"kind", to_string(one.kind)},
             {"rule", one.kind == RuleKind::None ? Cell() : Cell(one.rule)},
             {"accuracy", one.accuracy},
             {"same_as", id_cells(one.same_as)},
             {"twin_of_cycles", one.twin_of_cycles},
             {"uses", id_cells(one.uses)},
             {"best_try", text_or_none(one.best_try)},
             {"support", one.support},
             {"mnemonics", one.mnemonics},
             {"wrong", one.accuracy ? Cell(one.wrong) : Cell()},
             {"exceptions",
              Cell(each_of(one.exceptions, exception_row)).spelt(exception_list(one.exceptions))},
             {"held_out_accuracy", one.held_out_accuracy},
             {"further_accuracy", one.further_accuracy},
             {"further_support", one.further_support},
             {"enough_evidence", one.enough_evidence},
             {"advice", Cell(advice).spelt(one.advice)},
             {"examples", each_of(one.examples, example_row)},
             {"counter_examples", each_of(one.counter_examples, example_row)},
             {"raised_by",
              Cell(each_of(one.raised_by, example_row))
                  .spelt(one.raised_by.empty() ? "" : one.raised_by.front().measurement),
              "raised_most_by"}};
}

std::string render_explanations(const Explanations& found, const std::vector<EventId>& asked,
                                const Source& source, const EventTable& table, Format format) {
  const std::vector<Explanation> events =
      asked.empty() ? found.events : each_of(asked, [&](EventId id) { return found.of(id); });
  if (format != Format::Text) {
    const auto row = [&](const Explanation& one) { return explanation_row(one, table); };
    return data_text(
        source_fields(source) + Row{{"measurements", found.measurements},
                                    {"mnemonics", found.mnemonics},
                                    {"events", Cell::lines(each_of(events, row))}},
        format,
        "backend,chip,core,id,name,kind,rule,accuracy,support,mnemonics,wrong,further_accuracy,"
        "further_support,same_as,raised_most_by,advice,held_out_accuracy,exceptions");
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

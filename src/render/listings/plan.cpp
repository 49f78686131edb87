#include "render/listings/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/listings/events.h"

namespace m1pmu {
namespace {

std::string perf_stat_line(const PerfOrder& group, std::string_view pmu) {
  std::vector<std::string> terms;
  terms.reserve(group.events.size());
  for (const Event& event : group.events) {
    terms.push_back(fmt::format("{}/r{:02x}/uH", pmu, event.id.value));
  }
  return fmt::format(
      "taskset -c \"$(cat /sys/bus/event_source/devices/{}/cpus)\" perf stat -e '{{{}}}' -- "
      "COMMAND",
      pmu, fmt::join(terms, ","));
}

std::vector<std::string> working_order(const std::vector<Event>& order) {
  std::vector<std::string> labels;
  labels.reserve(order.size());
  for (const Event& event : order) labels.push_back(event.label());
  return labels;
}

std::string plan_passes_text(const Plan& plan) {
  Table table({{"pass", Align::Right}, {"counter", Align::Right}, {"id"}, {"name"}, {"can use"}});
  bool guessed = false;
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    for (const Placement& placement : plan.passes[i]) {
      const Event& event = placement.event;
      const bool first = &placement == &plan.passes[i].front();
      table.add({first ? std::to_string(i + 1) : "", std::to_string(placement.counter),
                 event.id ? to_string(event.id) : "-",
                 event.name.empty() ? "-" : event.marked_name(),
                 event.fixed_counter ? "fixed" : counters_text(event)});
      guessed = guessed || (!event.fixed_counter && !event.counters_known);
    }
  }
  return table.text() +
         (guessed ? "\n? The counters are not known, so the event may read 0 where it is placed.\n"
                    "  `m1pmu sweep -o FILE` finds them, and --db FILE uses them.\n"
                  : "");
}

std::string first_fit_text(const Plan& plan) {
  Table table({{"event"}, {"counter"}});
  for (const FirstFitChoice& choice : plan.first_fit) {
    const CounterMask usable = choice.event.counters;
    std::string counter = choice.counter ? std::to_string(*choice.counter)
                                         : fmt::format("none: {} {} taken", to_string(usable),
                                                       usable.size() == 1 ? "is" : "are");
    if (choice.silent_in_perf) {
      counter += fmt::format(", but perf's driver takes {}, where it does not count",
                             *choice.silent_in_perf);
    }
    table.add({choice.event.label(), counter});
  }
  std::string outcome = any_silent_in_perf(plan.first_fit) ? "fails under perf" : "works";
  if (plan.first_fit_passes > 1) {
    outcome = "fails, and would need " + count_of(plan.first_fit_passes, "pass");
  }
  return fmt::format("In the order given, first-fit allocation (perf, kperf) {}:\n{}", outcome,
                     table.text(2));
}

std::string perf_lines_text(const Plan& plan, std::string_view pmu) {
  if (pmu.empty()) {
    return fmt::format(
        "This machine's kernel has no perf driver for chip {}, so there is no perf command to "
        "show.\n",
        plan.chip->name);
  }
  std::string text = "With perf:\n";
  for (const PerfOrder& group : plan.perf) {
    if (!group.works) {
      text += "  # The driver's own masks keep an event of this pass off its counters.\n";
      continue;
    }
    if (group.padded) text += "  # The spare copies of cycles push an event on to its counter.\n";
    text += "  " + perf_stat_line(group, pmu) + "\n";
  }
  return text;
}

std::string plan_text(const Plan& plan, std::string_view pmu) {
  std::string orders;
  for (const std::vector<Event>& order : plan.orders) {
    orders += fmt::format("  {}\n", fmt::join(working_order(order), ","));
  }
  return fmt::format("{} in {} on {}\n\n{}\n{}\nAn order that works{}:\n{}\n{}",
                     count_of(plan.first_fit.size(), "event"), count_of(plan.passes.size(), "pass"),
                     plan.chip->name, plan_passes_text(plan), first_fit_text(plan),
                     plan.passes.size() > 1 ? ", a line for each pass" : "", orders,
                     perf_lines_text(plan, pmu));
}

Row plan_document(const Plan& plan, std::string_view pmu) {
  const auto placed = [](const auto& one) {
    return event_fields(one.event) + Row{{"counter", one.counter}};
  };
  std::vector<Cell> passes;
  std::vector<Row> numbered;
  for (const Pass& pass : plan.passes) {
    passes.push_back(Cell::lines(each_of(pass, placed)));
    numbered.push_back({{"pass", passes.size()}, {"events", passes.back()}});
  }
  const auto chosen = [&](const FirstFitChoice& one) {
    const Row row = placed(one);
    return one.silent_in_perf ? row + Row{{"silent_in_perf_on", one.silent_in_perf}} : row;
  };
  const auto perf_line = [&](const PerfOrder& group) {
    return !pmu.empty() && group.works ? Cell(perf_stat_line(group, pmu)) : Cell();
  };
  return Row{{"chip", plan.chip->name},
             {"passes", passes},
             {"first_fit",
              Row{{"passes", plan.first_fit_passes}, {"events", each_of(plan.first_fit, chosen)}}},
             {"order", each_of(plan.orders, working_order)},
             {"perf", each_of(plan.perf, perf_line)}} +
         table_only({{"numbered", Cell::lines(numbered)}});
}

}  // namespace

std::string render_plan(const Plan& plan, std::string_view pmu, Format format) {
  if (format == Format::Text) return plan_text(plan, pmu);
  return data_text(plan_document(plan, pmu), format, "chip,pass,counter,id,name");
}

}  // namespace m1pmu

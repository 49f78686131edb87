#include "render/listings/events.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/common.h"

namespace m1pmu {
namespace {

struct EventsArguments {
  CommonOptions common;
  std::string pattern;
};

ExitStatus run_events(const EventsArguments& arguments) {
  const EventTable table = load_events(default_chip(arguments.common), arguments.common);
  const std::vector<Event> found = table.search(arguments.pattern);
  const std::vector<MetricDefinition> metrics = search_metrics(table, arguments.pattern);
  print_result(render_events(table.chip(), found, metrics, arguments.common.format));
  if (!found.empty() || !metrics.empty()) return ExitStatus::Done;
  if (names_metric(table, arguments.pattern)) {
    Console().error(fmt::format("no formula for {} is known on chip {}", quote(arguments.pattern),
                                table.chip().name));
    return ExitStatus::SomeFailed;
  }
  Console().error(fmt::format("no event of chip {} matches {}.{}", table.chip().name,
                              quote(arguments.pattern), table.advice_for(arguments.pattern)));
  return ExitStatus::SomeFailed;
}

}  // namespace

Action setup_events(CLI::App& command) {
  const auto arguments = std::make_shared<EventsArguments>();
  command.add_option(
      "PATTERN", arguments->pattern,
      "An event or metric, or part of a name or else of a description; * and ? are wildcards");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  return [arguments] { return run_events(*arguments); };
}

}  // namespace m1pmu

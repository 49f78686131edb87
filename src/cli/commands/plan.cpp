#include "render/listings/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/common.h"
#include "host/perf_probe.h"

namespace m1pmu {
namespace {

struct PlanArguments {
  CommonOptions common;
  std::vector<std::string> events;
  bool one_pass = false;
};

ExitStatus run_plan(const PlanArguments& arguments) {
  const CommonOptions& common = arguments.common;
  const EventTable table = load_events(default_chip(common), common);
  const std::vector<Event> events =
      table.resolve_list(fmt::format("{}", fmt::join(arguments.events, ",")));
  if (arguments.one_pass) require_one_pass(events);
  const Plan plan = make_plan(events, table);
  const CoreType core = common.backend.core.value_or(CoreType::Performance);
  print_result(render_plan(plan, perf_pmu_name(*plan.chip, core), common.format));
  return ExitStatus::Done;
}

}  // namespace

Action setup_plan(CLI::App& command) {
  const auto arguments = std::make_shared<PlanArguments>();
  command
      .add_option("EVENT,-e,--events", arguments->events,
                  "Names or ids, apart or in comma-separated lists")
      ->required();
  command.add_flag("--one-pass", arguments->one_pass,
                   "Fail, naming the events that clash, unless one pass takes them all");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  return [arguments] { return run_plan(*arguments); };
}

}  // namespace m1pmu

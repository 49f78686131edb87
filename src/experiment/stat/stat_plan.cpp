#include "experiment/stat/stat_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "chip/metrics.h"
#include "chip/plan.h"
#include "host/countable.h"

namespace m1pmu {
namespace {

// Every current PMU has counters for this many events, besides cycles, instructions and the
// kernel's watchdog.
constexpr std::size_t kGenericEventsInAPass = 3;

class StatPlanner {
 public:
  StatPlanner(const StatSetting& setting, const std::vector<PerfPmu>& pmus, const EventTable& table)
      : table_(table),
        pmu_(pmu_serving(pmus, setting.cpus)),
        names_(table, pmu_, !setting.chip.empty()) {
    plan_.setting = setting;
  }

  std::string default_events() const {
    if (!pmu_.is_apple()) return "cycles,instructions,cache-references,cache-misses,branch-misses";
    if (!table_.cycles().id) return "cycles,instructions";
    return "cycles,instructions,L1D_CACHE_MISS_LD_NONSPEC,BRANCH_MISPRED_NONSPEC";
  }

  void add(std::string_view text) {
    for (const Countable& one : names_.item(text)) {
      if (one.happens_in_kernel && !plan_.setting.kernel) {
        throw Error(ErrorKind::Usage,
                    one.name + " happen in the kernel, and would read 0. Add --kernel");
      }
      switch (one.kind) {
        case Countable::Kind::Software:
          add_once(plan_.software, one.name, one.perf);
          break;
        case Countable::Kind::Generic:
          add_once(generic_, one.name, one.perf);
          break;
        case Countable::Kind::Fixed:
        case Countable::Kind::Apple:
          add_apple(one.event, one.name);
          break;
        case Countable::Kind::Foreign:
          if (new_name(one.name)) foreign_.push_back(one.name);
      }
    }
  }

  StatPlan finish() {
    const bool any_hardware =
        fixed_names_[0] || fixed_names_[1] || !generic_.empty() || !apple_.empty();
    if (any_hardware) {
      add_apple(table_.cycles(), "cycles");
      add_apple(table_.instructions(), "instructions");
      pmu_.is_apple() ? plan_apple_passes() : plan_generic_passes();
    }
    if (!foreign_.empty()) {
      plan_.warnings.push_back(
          fmt::format("{} cannot be counted: {}", fmt::join(foreign_, ", "), names_.why_foreign()));
    }
    return plan_;
  }

 private:
  // Adds the name to the plan, and returns its index. Returns nothing if it is there already.
  std::optional<std::size_t> new_name(const std::string& name) {
    if (std::count(plan_.names.begin(), plan_.names.end(), name) > 0) return std::nullopt;
    plan_.names.push_back(name);
    return plan_.names.size() - 1;
  }

  void add_once(CountedGroup& group, const std::string& name, const PerfEvent& perf) {
    if (const std::optional<std::size_t> place = new_name(name)) group.push_back({perf, place});
  }

  void add_apple(const Event& event, const std::string& name) {
    for (Event& planned : apple_) {
      if (planned.id != event.id) continue;
      planned.metrics.insert(planned.metrics.end(), event.metrics.begin(), event.metrics.end());
    }
    if (name_of(event)) return;
    const std::optional<std::size_t> place = new_name(name);
    if (!place) return;
    if (event.fixed_counter) {
      fixed_names_[*event.fixed_counter] = place;
    } else {
      apple_.push_back(event);
      apple_names_[event.id] = *place;
    }
  }

  std::optional<std::size_t> name_of(const Event& event) const {
    if (event.fixed_counter) return fixed_names_[*event.fixed_counter];
    const auto found = apple_names_.find(event.id);
    return found == apple_names_.end() ? std::nullopt : std::optional(found->second);
  }

  CountedGroup fixed_group() const {
    return {{pmu_.cycles, fixed_names_[kCycleCounter], true},
            {pmu_.instructions, fixed_names_[kInstructionCounter], true}};
  }

  void plan_generic_passes() {
    plan_.passes = {fixed_group()};
    for (std::size_t i = 0; i < generic_.size(); ++i) {
      if (i > 0 && i % kGenericEventsInAPass == 0) plan_.passes.push_back(fixed_group());
      plan_.passes.back().push_back(generic_[i]);
    }
  }

  void plan_apple_passes() {
    for (const PerfOrder& order : make_plan(apple_, table_).perf) {
      if (!order.works) {
        throw Error(ErrorKind::Usage,
                    "perf's driver would put an event on a counter that --db rules out for it. "
                    "`m1pmu plan` shows which pass");
      }
      CountedGroup& group = plan_.passes.emplace_back(fixed_group());
      for (const Event& event : std::span(order.events).subspan(kFirstProgrammable)) {
        group.push_back(event.fixed_counter ? CountedEvent{pmu_.cycles, std::nullopt}
                                            : CountedEvent{pmu_.raw(event.id), name_of(event)});
      }
    }
    for (const Event& event : apple_) {
      if (event.counters_known) continue;
      plan_.warnings.push_back(fmt::format(
          "the counters of {} are not known, so a 0 may mean that it was on the wrong one",
          event.label()));
    }
  }

  const EventTable& table_;
  PerfPmu pmu_;
  CountableNames names_;
  StatPlan plan_;
  std::array<std::optional<std::size_t>, kFirstProgrammable> fixed_names_;
  CountedGroup generic_;
  std::vector<Event> apple_;
  std::map<EventId, std::size_t> apple_names_;
  std::vector<std::string> foreign_;  // events that this PMU does not have
};

}  // namespace

std::vector<std::string> StatPlan::countable_names() const {
  std::vector<std::string> countable;
  for (std::size_t name = 0; name < names.size(); ++name) {
    const auto has_it = [&](const CountedGroup& group) {
      return std::ranges::count(group, name, &CountedEvent::name) > 0;
    };
    if (has_it(software) || std::ranges::any_of(passes, has_it)) countable.push_back(names[name]);
  }
  return countable;
}

StatPlan plan_stat(const StatChoices& choices, const Topology& topology,
                   const std::vector<PerfPmu>& pmus, const EventTable& table) {
  const CountingCpus counting = choose_counting_cpus(topology, choices.core, choices.cpu);
  StatPlanner planner(
      {topology.chip_name().value_or(""), counting.core, counting.cpus, choices.kernel}, pmus,
      table);
  std::string list = choices.events.value_or(choices.topdown ? "" : planner.default_events());
  if (choices.time_only) list.clear();
  if (choices.topdown) list += ",cycles,instructions," + topdown_list(table);
  for (const std::string& name : choices.gated) list += ',' + name;
  for (const std::string& item : table.expand_list(list)) planner.add(item);
  StatPlan plan = planner.finish();
  plan.metrics = choices.topdown ? all_metric_groups() : metrics_in_list(table, list);
  return plan;
}

}  // namespace m1pmu

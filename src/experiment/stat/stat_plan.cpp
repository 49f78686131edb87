#include "experiment/stat/stat_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "chip/metrics.h"
#include "chip/plan.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

// Beside cycles and instructions, every current PMU has room for these and the kernel's watchdog.
constexpr std::size_t kGenericEventsInAPass = 3;

// The CPUs of one type. There are none to list where all are alike and nothing was asked for.
StatSetting choose_stat_cpus(const StatChoices& choices, const Topology& topology) {
  StatSetting setting{.chip = topology.chip_name().value_or(""), .kernel = choices.kernel};
  const Cpu& chosen = topology.choose_cpu(choices.core, choices.cpu);
  const bool all_alike = topology.online(chosen.core).size() == topology.online().size();
  if (topology.apple_silicon()) {
    setting.core = topology.core_name(chosen);
  } else if (!all_alike) {
    setting.core = chosen.core == CoreType::Efficiency ? "efficiency" : "performance";
  }
  if (choices.cpu) {
    setting.cpus = {chosen.number};
  } else if (!setting.core.empty()) {
    for (const Cpu& cpu : topology.cpus) {
      const bool as_usable = cpu.online && cpu.allowed == chosen.allowed;
      if (as_usable && cpu.core == chosen.core) setting.cpus.push_back(cpu.number);
    }
  }
  return setting;
}

class StatPlanner {
 public:
  StatPlanner(const StatSetting& setting, const std::vector<PerfPmu>& pmus, const EventTable& table)
      : table_(table) {
    plan_.setting = setting;
    const auto serves = [&](const PerfPmu& pmu) {
      return pmu.cpus.empty() || setting.cpus.empty() ||
             std::count(pmu.cpus.begin(), pmu.cpus.end(), setting.cpus.front()) > 0;
    };
    const auto found = std::find_if(pmus.begin(), pmus.end(), serves);
    // With no PMU in sysfs the kernel is still asked, since its answer says why there is none.
    pmu_ = found != pmus.end()
               ? *found
               : PerfPmu{.type = PERF_TYPE_RAW,
                         .event_bits = 16,
                         .cycles = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
                         .instructions = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}};
  }

  std::string default_events() const {
    if (!pmu_.is_apple()) return "cycles,instructions,cache-references,cache-misses,branch-misses";
    if (!table_.cycles().id) return "cycles,instructions";
    return "cycles,instructions,L1D_CACHE_MISS_LD_NONSPEC,BRANCH_MISPRED_NONSPEC";
  }

  void add(std::string_view text) {
    const std::string lower = to_lower(text);
    const std::optional<EventId> raw = parse_event_id(text);
    if (const std::optional<GenericEvent> generic = find_generic_event(text)) {
      add_generic(*generic);
    } else if (names_metric(table_, text)) {
      add_metrics(lower);
    } else if (raw && plan_.setting.chip.empty()) {
      add_once(generic_, to_string(*raw), pmu_.raw(*raw));
    } else {
      const Event event = table_.resolve(text);
      // Apple's name for cycles or instructions is shown only to whoever asked by that name.
      const bool by_own_name = lower == to_lower(event.name) || raw;
      const std::string plain = event.fixed_counter == kCycleCounter ? "cycles" : "instructions";
      add_apple(event, event.fixed_counter && !by_own_name ? plain : event.label());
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
      plan_.warnings.push_back(fmt::format(
          "{} cannot be counted: {}", fmt::join(foreign_, ", "),
          pmu_.is_apple() ? "Apple's PMU has no such event. `m1pmu events` lists what it has"
                          : "perf has no driver for Apple's PMU here, only generic events"));
    }
    return plan_;
  }

 private:
  void add_metrics(const std::string& name) {
    if (!pmu_.is_apple()) return add_generic_metrics(name);
    for (const Event& event : events_for_metrics(table_, name)) {
      const std::string plain = event.fixed_counter == kCycleCounter ? "cycles" : "instructions";
      add_apple(event, event.fixed_counter ? plain : event.label());
      for (Event& planned : apple_) {
        if (planned.id == event.id) planned.metrics.push_back(event.metrics.front());
      }
    }
  }

  // Without Apple's PMU, a metric has only those of its events that perf has generic names for.
  void add_generic_metrics(const std::string& name) {
    add("cycles");
    for (const MetricDefinition& metric : metrics_named(table_, name)) {
      for (const GenericEvent& generic : generic_events()) {
        const std::string_view apple_name = synonym_of(to_upper(generic.name));
        if (std::count(metric.events.begin(), metric.events.end(), apple_name) > 0)
          add_generic(generic);
      }
    }
  }

  // Nothing if it has been asked for already.
  std::optional<std::size_t> new_name(const std::string& name) {
    if (std::count(plan_.names.begin(), plan_.names.end(), name) > 0) return std::nullopt;
    plan_.names.push_back(name);
    return plan_.names.size() - 1;
  }

  void add_once(CountedGroup& group, const std::string& name, const PerfEvent& perf) {
    if (const std::optional<std::size_t> place = new_name(name)) group.push_back({perf, place});
  }

  void add_generic(const GenericEvent& event) {
    const std::string& name = event.name;
    if (event.happens_in_kernel() && !plan_.setting.kernel) {
      throw Error(ErrorKind::Usage, name + " happen in the kernel, and would read 0. Add --kernel");
    }
    if (event.type == PERF_TYPE_SOFTWARE) {
      add_once(plan_.software, name, {event.type, event.config});
    } else if (!pmu_.is_apple()) {
      add_once(generic_, name, pmu_.generic(event.config, event.type));
    } else if (const std::optional<Event> same = table_.find(name)) {
      add_apple(*same, name);
    } else if (const std::optional<Event> stand_in = table_.stand_in_for(event)) {
      add_apple(*stand_in, stand_in->label());
    } else if (new_name(name)) {
      foreign_.push_back(name);
    }
  }

  void add_apple(const Event& event, const std::string& name) {
    if (name_of(event)) return;
    const std::optional<std::size_t> place = new_name(name);
    if (!place) return;
    if (event.fixed_counter) {
      fixed_names_[*event.fixed_counter] = place;
    } else if (pmu_.is_apple()) {
      apple_.push_back(event);
      apple_names_[event.id] = *place;
    } else {
      foreign_.push_back(name);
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
  StatPlan plan_;
  std::array<std::optional<std::size_t>, kFirstProgrammable> fixed_names_;
  CountedGroup generic_;
  std::vector<Event> apple_;
  std::map<EventId, std::size_t> apple_names_;
  std::vector<std::string> foreign_;  // events that this PMU does not have
};

}  // namespace

StatPlan plan_stat(const StatChoices& choices, const Topology& topology,
                   const std::vector<PerfPmu>& pmus, const EventTable& table) {
  StatPlanner planner(choose_stat_cpus(choices, topology), pmus, table);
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

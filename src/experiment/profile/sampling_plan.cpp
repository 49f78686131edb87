#include "experiment/profile/sampling_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/profile/skid.h"
#include "analysis/programs/stat_recording.h"
#include "base/text.h"
#include "chip/metrics.h"
#include "host/countable.h"

namespace m1pmu {
namespace {

constexpr std::string_view kTimeEvent = "cpu-clock";
constexpr std::string_view kFaultEvent = "page-faults";

// An event's period comes from the first row whose word is in its name. The periods aim at about a
// thousand samples a second from ordinary code.
struct PeriodRow {
  std::string_view word;
  std::uint64_t period;
  double most_a_second;  // the highest rate of the event that code can cause at 4 GHz
};
constexpr auto kPeriodRows = std::to_array<PeriodRow>({
    {"-clock", 400'000, 1e9},  // in nanoseconds
    {"major-faults", 1, 0},    // the kernel does not throttle software events
    {"-faults", 30, 0},
    {"context-switches", 1, 0},
    {"cpu-migrations", 1, 0},
    {"mispred", 10'000, 4e8},
    {"branch-misses", 10'000, 4e8},
    {"flush", 10'000, 4e8},
    {"violation", 10'000, 4e8},
    {"miss", 50'000, 4e9},
    {"cycle", 1'000'000, 4e9},
    {"inst", 2'000'000, 4e10},
    {"uop", 2'000'000, 4e10},
    {"", 1'000'000, 4e10},
});

// The share of kernel.perf_event_max_sample_rate that an event may use. The kernel checks the rate
// in each tick and not on average, so a margin is needed.
constexpr double kShareOfRateLimit = 0.8;

bool is_prime(std::uint64_t number) {
  for (std::uint64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

class SamplingPlanner {
 public:
  SamplingPlanner(const SamplingChoices& choices, const StatPlan& counted,
                  const std::vector<PerfPmu>& pmus, const EventTable& table)
      : choices_(choices), counted_(counted), pmus_(pmus), table_(table) {}

  SamplingPlan plan() {
    SamplingPlan plan{counted_.setting.cpus, counted_.setting.kernel};
    for (std::size_t pass = 0; pass < counted_.passes.size(); ++pass) {
      std::vector<std::string> members;
      for (const CountedEvent& event : counted_.passes[pass]) members.push_back(add(event, pass));
      plan.events.push_back(fmt::format("{{{}}}", fmt::join(members, ",")));
    }
    for (const CountedEvent& event : counted_.software) plan.events.push_back(add(event, {}));

    ProfileEntry profile{.metrics =
                             choices_.stat.events ? counted_.metrics : std::vector<std::string>()};
    // Restore the order of the user's list, so that its first event stays first however the events
    // were grouped.
    std::ranges::stable_sort(planned_, {}, &Planned::name);
    for (const Planned& one : planned_) {
      profile.events.push_back(one.event);
      plan.part.perf_names.push_back(one.perf_name);
    }
    plan.part.entry.kind = std::move(profile);
    return plan;
  }

 private:
  struct Planned {
    std::size_t name;
    std::string perf_name;
    SampledEvent event;
  };

  // The period is lengthened if the fastest code could exceed the kernel's rate limit. It is then
  // rounded up to a prime, so that it does not fall into step with a loop. Each event gets a
  // different prime, so that their interrupts seldom coincide.
  std::uint64_t choose_period(const std::string& name) {
    if (const auto known = periods_.find(name); known != periods_.end()) return known->second;
    const std::string lower = to_lower(name);
    const PeriodRow& row = *std::ranges::find_if(
        kPeriodRows, [&](const PeriodRow& one) { return lower.find(one.word) != lower.npos; });
    const double most_samples =
        kShareOfRateLimit * static_cast<double>(choices_.most_samples_a_second);
    std::uint64_t period =
        std::max(row.period, static_cast<std::uint64_t>(row.most_a_second / most_samples));
    if (choices_.period && is_named(name)) period = *choices_.period;
    const auto is_taken = [&](const auto& other) { return other.second == period; };
    while (period > 1 && (!is_prime(period) || std::ranges::any_of(periods_, is_taken))) ++period;
    return periods_[name] = period;
  }

  // Whether the user named the event, so that --period applies. Cycles and instructions are added
  // to every group, and would be throttled at a period that was meant for a rare event.
  bool is_named(const std::string& name) const {
    if (name != "cycles" && name != "instructions") return true;
    const std::vector<std::string> items = table_.expand_list(choices_.stat.events.value_or(""));
    return std::ranges::any_of(items, [&](const auto& item) { return to_lower(item) == name; });
  }

  // Adds the event to the plan, and returns it in the syntax of `perf record -e`.
  std::string add(const CountedEvent& counted, std::optional<std::size_t> pass) {
    // A padding event only occupies a counter, so that the next event lands on the right one. It
    // must never overflow.
    constexpr std::uint64_t kNever = std::uint64_t{1} << 45;
    const std::string name = counted.name ? counted_.names[*counted.name] : "cycles";
    const std::string perf_name = fmt::format("e{}", next_number_++);
    const SampledEvent event{name, counted.name ? choose_period(name) : kNever,
                             pass ? SampleTiming::Skids : SampleTiming::Exact, pass};
    if (counted.name) planned_.push_back({*counted.name, perf_name, event});

    const auto pmu = std::ranges::find(pmus_, counted.perf.type, &PerfPmu::type);
    const std::string start = pmu != pmus_.end()
                                  ? fmt::format("{}/config={:#x},", pmu->name, counted.perf.config)
                                  : name + '/';
    // Call chains are needed for the first event, which the flame graph shows, and for the events
    // whose samples are corrected for skid.
    const bool needs_callers = counted.name == 0U || (pass && has_known_cause(event, table_));
    // Before Linux 6.15, Apple's driver refuses an event without the modifier H (host only).
    return fmt::format("{}period={},name={}{}/{}H", start, event.period, perf_name,
                       needs_callers ? "" : ",call-graph=no", counted_.setting.kernel ? "" : "u");
  }

  const SamplingChoices& choices_;
  const StatPlan& counted_;
  const std::vector<PerfPmu>& pmus_;
  const EventTable& table_;
  std::vector<Planned> planned_;
  std::map<std::string, std::uint64_t> periods_;
  int next_number_ = 0;
};

// The events of the top-down shares and the units, and of misses and mispredicts, as far as the PMU
// has them.
std::string default_sampled_events(const PerfPmu& pmu, const EventTable& table) {
  if (!pmu.is_apple()) return "cycles,instructions,cache-misses,branch-misses";
  std::string list = "cycles,instructions";
  for (const char* name : {"L1D_CACHE_MISS_LD_NONSPEC", "BRANCH_MISPRED_NONSPEC"}) {
    if (table.find(name)) list.append(",").append(name);
  }
  const bool has_shares = topdown_list(table).starts_with(kTopdownGroup);
  return has_shares ? list + ',' + with_units(table, kTopdownGroup) : list;
}

}  // namespace

SamplingPlan plan_sampling(const SamplingChoices& choices, const Topology& topology,
                           const std::vector<PerfPmu>& pmus, const EventTable& table,
                           ProgramCounters& counters) {
  Uncountable uncountable;
  const auto countable = [&](const std::string& events) {
    StatChoices stat = choices.stat;
    stat.events = events;
    StatPlan plan = plan_stat(stat, topology, pmus, table);
    const PerfOptions options{.kernel = stat.kernel, .inherit = true};
    uncountable = drop_uncountable(plan, counters, options);
    if (uncountable.refusal) throw Error(*uncountable.refusal);
    split_passes(plan, counters, options);
    return plan;
  };
  const std::optional<std::string>& asked = choices.stat.events;
  const PerfPmu pmu =
      pmu_serving(pmus, choose_counting_cpus(topology, choices.stat.core, choices.stat.cpu).cpus);
  std::string list =
      asked.value_or(fmt::format("{},{}", default_sampled_events(pmu, table), kFaultEvent));
  // Functions are ranked by the first event. A metric has no samples of its own, so cycles go
  // before it.
  const std::vector<std::string> items = table.expand_list(list);
  if (!items.empty() && names_metric(table, items.front())) list = "cycles," + list;

  StatPlan counted = countable(list);
  std::vector<std::string> warnings = counted.warnings;
  const std::string reason = uncountable.reason;
  if (counted.passes.empty() && !counted.names.empty() && counted.names.front() == "cycles") {
    warnings.push_back(fmt::format(
        "this machine has no PMU that perf can use, so time ({}) is sampled in place of cycles, "
        "and no other hardware event is",
        kTimeEvent));
    list = kTimeEvent;
    for (const CountedEvent& event : counted.software) list += ',' + counted.names[*event.name];
    counted = countable(list);
  } else if (!uncountable.names.empty() && (asked || !counted.passes.empty())) {
    warnings.push_back(
        fmt::format("not sampled: {}. {}", fmt::join(uncountable.names, ", "), reason));
  }
  // Fail if the first event cannot be sampled. Each function's share is of that event, so using
  // another in its place would give a wrong answer.
  const std::vector<std::string> sampled = counted.countable_names();
  if (counted.names.empty()) throw Error(ErrorKind::Usage, "-e names no event");
  if (std::ranges::count(sampled, counted.names.front()) == 0) {
    const std::string cause = counted.warnings.empty() ? fmt::format("{} cannot be sampled: {}",
                                                                     counted.names.front(), reason)
                                                       : counted.warnings.front();
    throw Error(ErrorKind::Access, cause + ". Without -e, `profile` takes what this machine has");
  }

  SamplingPlan plan = SamplingPlanner(choices, counted, pmus, table).plan();
  plan.part.source = source_of_place(counted.setting);
  plan.part.entry.ran.warnings = warnings;
  return plan;
}

}  // namespace m1pmu

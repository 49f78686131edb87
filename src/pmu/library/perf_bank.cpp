#include "pmu/library/perf_bank.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>

#include "chip/plan.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

Error no_room_error() {
  return {ErrorKind::Access,
          "the counters have no room for it, beside the events listed before it and any that "
          "others were counting. Count them in turn, with one meter after another"};
}

PerfEvent perf_event_of(const Countable& one, const PerfPmu& pmu) {
  if (one.kind == Countable::Kind::Apple) return pmu.raw(one.event.id);
  if (one.kind != Countable::Kind::Fixed) return one.perf;
  return one.event.fixed_counter == kCycleCounter ? pmu.cycles : pmu.instructions;
}

PerfGroup open_perf_group(const std::vector<PerfEvent>& events) {
  PerfGroup group({});
  for (const PerfEvent& event : events) {
    if (group.try_add(event) == 0) continue;
    const int alone = PerfGroup({}).try_add(event);
    throw alone == 0 ? no_room_error() : perf_error(alone == EINVAL ? ENOENT : alone, {});
  }
  return group;
}

// Enables the group for a moment. Returns false if it did not get its counters.
bool try_out(const PerfGroup& group, PerfReading& reading) {
  ioctl(group.leader(), PERF_EVENT_IOC_ENABLE, 0);
  ioctl(group.leader(), PERF_EVENT_IOC_DISABLE, 0);
  return group.read_into(reading);
}

}  // namespace

void PerfBank::add_counts(std::span<std::uint64_t> totals) {
  for (std::size_t i = 0; i < places_.size(); ++i)
    totals[i] += after_.counts[places_[i]] - before_.counts[places_[i]];
}

std::optional<std::uint64_t> PerfBank::so_far(std::size_t event) {
  if (!group_.read_into(after_)) return std::nullopt;
  if (after_.running_ns - before_.running_ns != after_.enabled_ns - before_.enabled_ns)
    return std::nullopt;
  return after_.counts[places_[event]] - before_.counts[places_[event]];
}

void SoftwareBank::choose(const std::vector<Countable>& events) {
  std::vector<PerfEvent> order;
  order.reserve(events.size());
  for (const Countable& one : events) order.push_back(one.perf);
  group_ = open_perf_group(order);
  ioctl(group_.leader(), PERF_EVENT_IOC_ENABLE, 0);
  while (places_.size() < events.size()) places_.push_back(places_.size());
}

// Touch the buffer now. After a fork the first write to a page faults, and a fault in stop() would
// be counted.
void SoftwareBank::prepare() { std::fill(after_.counts.begin(), after_.counts.end(), 0); }

void SoftwareBank::add_counts(std::span<std::uint64_t> totals) {
  if (!intact_) {
    throw Error(ErrorKind::Access,
                "perf's descriptor could not be read. Leave it open while the meter lives");
  }
  PerfBank::add_counts(totals);
}

void HardwarePerfBank::choose(const std::vector<Countable>& events) {
  const std::vector<PerfEvent> order = perf_group_for(events, table_, pmu_);
  PerfGroup group = open_perf_group(order);
  // The kernel accepts any group that would fit an idle PMU, even if its watchdog or another user
  // holds a counter. So try the group. If it does not run and the old one does, the new event is
  // what does not fit.
  PerfReading reading;
  if (group_.size() > 0 && !try_out(group, reading) && try_out(group_, reading))
    throw no_room_error();
  group_ = std::move(group);
  after_is_current_ = false;
  places_.clear();
  for (const Countable& one : events)
    places_.push_back(std::ranges::find(order, perf_event_of(one, pmu_)) - order.begin());
}

void HardwarePerfBank::prepare() {
  if (!std::exchange(after_is_current_, false) && !try_out(group_, after_))
    require_whole_region(std::nullopt, pmu_);
  before_ = after_;
}

void HardwarePerfBank::start() { ioctl(group_.leader(), PERF_EVENT_IOC_ENABLE, 0); }

void HardwarePerfBank::stop() { ioctl(group_.leader(), PERF_EVENT_IOC_DISABLE, 0); }

void HardwarePerfBank::add_counts(std::span<std::uint64_t> totals) {
  after_is_current_ = group_.read_into(after_);
  const PerfReading times{.enabled_ns = after_.enabled_ns - before_.enabled_ns,
                          .running_ns = after_.running_ns - before_.running_ns};
  require_whole_region(after_is_current_ ? std::optional(times) : std::nullopt, pmu_);
  PerfBank::add_counts(totals);
}

std::vector<PerfEvent> perf_group_for(const std::vector<Countable>& events, const EventTable& table,
                                      const PerfPmu& pmu) {
  std::vector<PerfEvent> order;
  if (!pmu.is_apple()) {
    for (const Countable& one : events) {
      const PerfEvent event = perf_event_of(one, pmu);
      if (std::ranges::count(order, event) == 0) order.push_back(event);
    }
    return order;
  }
  std::vector<Event> programmable;
  for (const Countable& one : events) {
    if (one.kind == Countable::Kind::Apple) programmable.push_back(one.event);
  }
  require_no_clash(programmable, ErrorKind::Access);
  const PerfOrder planned = make_plan(programmable, table).perf.front();
  if (!planned.works) throw no_room_error();
  for (const Event& event : planned.events) {
    const auto kind = event.fixed_counter ? Countable::Kind::Fixed : Countable::Kind::Apple;
    order.push_back(perf_event_of({.kind = kind, .event = event}, pmu));
  }
  return order;
}

void require_whole_region(const std::optional<PerfReading>& region, const PerfPmu& pmu) {
  if (!region) {
    throw Error(ErrorKind::Access,
                "the counters were busy: another meter, an m1pmu lease or a pinned perf event had "
                "them. Count again when it has ended");
  }
  if (region->complete()) return;
  // Round down, so that a partial count never shows as 100%.
  const std::uint64_t percent =
      100 * region->running_ns / std::max<std::uint64_t>(region->enabled_ns, 1);
  throw Error(ErrorKind::Access,
              fmt::format("the counters ran for only {}% of the region: {}", percent,
                          pmu.cpus.empty()
                              ? "perf gave them to other events meanwhile. Count again"
                              : fmt::format("the thread ran on another type of core. Keep it on "
                                            "one, as with `taskset -c {}`",
                                            format_cpu_list(pmu.cpus))));
}

}  // namespace m1pmu

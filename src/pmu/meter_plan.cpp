#include "pmu/meter_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

Pass::const_iterator placement_of(const Pass& pass, const Event& event) {
  return std::find_if(pass.begin(), pass.end(), [&](const Placement& placement) {
    return placement.event.id == event.id && placement.event.fixed_counter == event.fixed_counter;
  });
}

Error clash_error(const Clash& clash) {
  std::vector<std::string> labels;
  labels.reserve(clash.events.size());
  for (const Event& event : clash.events) labels.push_back(event.label());
  return {ErrorKind::Usage,
          fmt::format("{} cannot be counted together: between them they can use only counters {}. "
                      "Count them in turn, with one Meter after another",
                      fmt::join(labels, ", "), to_string(clash.counters))};
}

}  // namespace

MeterPlan::MeterPlan(const Chip& chip, CounterMask working, std::string_view events) : chip_(chip) {
  std::vector<Event> wanted = {table_.cycles(), table_.instructions()};
  for (Event event : trim(events).empty() ? std::vector<Event>{} : table_.resolve_list(events)) {
    if (event.fixed_counter) continue;
    if ((event.counters & working).empty()) {
      throw Error(ErrorKind::Usage,
                  fmt::format("{} needs one of counters {}, and none of them counts on this CPU. "
                              "Run `m1pmu doctor`",
                              event.label(), to_string(event.counters)));
    }
    event.counters = event.counters & working;
    wanted.push_back(event);
  }
  if (const std::optional<Clash> clash = smallest_clash(wanted)) throw clash_error(*clash);
  const Pass pass = plan_passes(wanted).front();
  for (const Event& event : wanted) placements_.push_back(*placement_of(pass, event));
}

std::size_t MeterPlan::find(std::string_view event) const {
  const auto found = placement_of(placements_, table_.resolve(event));
  if (found != placements_.end()) return static_cast<std::size_t>(found - placements_.begin());
  throw Error(ErrorKind::Usage,
              quote(event) + " is not counted. Add it to the list that the Meter is made with");
}

}  // namespace m1pmu

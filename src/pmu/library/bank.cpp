#include "pmu/library/bank.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "chip/planner.h"

namespace m1pmu {

void require_no_clash(std::span<const Event> events, ErrorKind kind) {
  const std::optional<Clash> clash = smallest_clash(events);
  if (!clash) return;
  std::vector<std::string> labels;
  labels.reserve(clash->events.size());
  for (const Event& event : clash->events) labels.push_back(event.label());
  throw Error(kind, fmt::format("{} cannot be counted together: between them they can use only "
                                "counters {}. Count them in turn, with one meter after another",
                                fmt::join(labels, ", "), to_string(clash->counters)));
}

}  // namespace m1pmu

#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// One of the names that perf has for an event on any processor.
struct GenericEvent {
  std::string name;
  perf_type_id type = PERF_TYPE_HARDWARE;
  std::uint64_t config = 0;
  // The name of Apple's nearest event, which may count something wider or narrower. It is empty if
  // none comes near.
  std::string_view nearest;

  // Whether the event reads 0 unless the kernel's work is counted.
  bool happens_in_kernel() const;
};

// All of them, each under its usual name.
const std::vector<GenericEvent>& generic_events();

// By that name or by another that perf takes, in any letter case.
std::optional<GenericEvent> find_generic_event(std::string_view name);

}  // namespace m1pmu

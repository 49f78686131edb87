#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/perf_event.h"

namespace m1pmu {

struct RecordedEvent {
  std::string name;  // "apple_firestorm_pmu/rc5/u"
  PerfEvent perf;
  std::uint64_t period = 0;  // 0 if perf varied it, or if the event took no samples of its own
  bool overflows = false;    // if false, it is read when its group's leader overflows
  bool precise = false;
  bool copies_stack = false;         // for unwinding with DWARF
  std::optional<std::size_t> group;  // groups are numbered in the order of the file
};

// What `perf report --header-only` says of a perf.data.
struct PerfHeader {
  std::map<std::string, std::string> facts;   // "arch", "cpuid", "cmdline", "os release"
  std::map<std::uint32_t, std::string> pmus;  // by type
  std::vector<RecordedEvent> events;

  // Empty if the file does not have it.
  std::string fact(const std::string& key) const;
};

PerfHeader parse_perf_header(std::string_view text);

}  // namespace m1pmu

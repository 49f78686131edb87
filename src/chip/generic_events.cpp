// The names are those of perf-list(1) and perf_event_open(2). The choice of Apple's events is
// m1pmu's own, and goes by what their names say. Where there is a choice, it takes the event that
// does not count work on a mispredicted path.
#include "chip/generic_events.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace m1pmu {
namespace {

struct GenericRow {
  std::string_view name;
  std::uint64_t config;
  std::string_view nearest;
};

constexpr auto kGenericHardwareRows = std::to_array<GenericRow>({
    {"branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "INST_BRANCH"},
    {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES, "BRANCH_MISPRED_NONSPEC"},
    // Linux takes these two to mean L1D on Arm's own cores too.
    {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES, "INST_LDST"},
    {"cache-misses", PERF_COUNT_HW_CACHE_MISSES, "L1D_CACHE_MISS_LD_NONSPEC"},
    {"stalled-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "MAP_DISPATCH_BUBBLE"},
    {"stalled-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "MAP_STALL"},
    {"bus-cycles", PERF_COUNT_HW_BUS_CYCLES, ""},
    {"ref-cycles", PERF_COUNT_HW_REF_CPU_CYCLES, ""},
});

constexpr auto kGenericSoftwareRows = std::to_array<GenericRow>({
    {"cpu-clock", PERF_COUNT_SW_CPU_CLOCK, ""},
    {"task-clock", PERF_COUNT_SW_TASK_CLOCK, ""},
    {"page-faults", PERF_COUNT_SW_PAGE_FAULTS, ""},
    {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, ""},
    {"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ, ""},
    {"alignment-faults", PERF_COUNT_SW_ALIGNMENT_FAULTS, ""},
    {"emulation-faults", PERF_COUNT_SW_EMULATION_FAULTS, ""},
    {"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES, ""},
    {"cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS, ""},
});

// In the order of perf_hw_cache_op_id, with each operation's accesses before its misses.
constexpr std::array<std::string_view, 6> kCacheSuffixes = {
    "-loads", "-load-misses", "-stores", "-store-misses", "-prefetches", "-prefetch-misses"};

struct CacheRow {
  std::string_view name;
  perf_hw_cache_id id;
  std::array<std::string_view, kCacheSuffixes.size()> nearest;
};

constexpr auto kCacheRows = std::to_array<CacheRow>({
    {"L1-dcache",
     PERF_COUNT_HW_CACHE_L1D,
     {"LD_UNIT_UOP", "L1D_CACHE_MISS_LD_NONSPEC", "ST_UNIT_UOP", "L1D_CACHE_MISS_ST_NONSPEC"}},
    {"L1-icache", PERF_COUNT_HW_CACHE_L1I, {"ARM_L1I_CACHE", "L1I_CACHE_MISS_DEMAND"}},
    {"LLC", PERF_COUNT_HW_CACHE_LL, {"", "LD_SRC_MEMSYS_NONSPEC"}},
    {"dTLB",
     PERF_COUNT_HW_CACHE_DTLB,
     {"L1D_TLB_ACCESS", "L1D_TLB_MISS_NONSPEC", "L1D_TLB_ACCESS", "L1D_TLB_MISS_NONSPEC"}},
    {"iTLB", PERF_COUNT_HW_CACHE_ITLB, {"", "L1I_TLB_MISS_DEMAND"}},
    {"branch", PERF_COUNT_HW_CACHE_BPU, {"INST_BRANCH", "BRANCH_MISPRED_NONSPEC"}},
    {"node", PERF_COUNT_HW_CACHE_NODE, {}},
});

constexpr auto kGenericAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"branch-instructions", "branches"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
});

std::vector<GenericEvent> list_generic_events() {
  std::vector<GenericEvent> events;
  const auto add = [&](perf_type_id type, const GenericRow& row) {
    events.push_back({std::string(row.name), type, row.config, row.nearest});
  };
  for (const GenericRow& row : kGenericHardwareRows) add(PERF_TYPE_HARDWARE, row);
  for (const GenericRow& row : kGenericSoftwareRows) add(PERF_TYPE_SOFTWARE, row);
  for (const CacheRow& cache : kCacheRows) {
    for (std::size_t i = 0; i < kCacheSuffixes.size(); ++i) {
      const std::uint64_t operation = i / 2;
      const std::uint64_t result = i % 2;
      add(PERF_TYPE_HW_CACHE, {std::string(cache.name).append(kCacheSuffixes[i]),
                               cache.id | operation << 8 | result << 16, cache.nearest[i]});
    }
  }
  return events;
}

}  // namespace

bool GenericEvent::happens_in_kernel() const {
  return type == PERF_TYPE_SOFTWARE &&
         (config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

const std::vector<GenericEvent>& generic_events() {
  static const std::vector<GenericEvent> events = list_generic_events();
  return events;
}

std::optional<GenericEvent> find_generic_event(std::string_view name) {
  std::string wanted = to_lower(name);
  for (const auto& [alias, usual] : kGenericAliases) {
    if (wanted == alias) wanted = usual;
  }
  // A name such as "LLC-misses", which gives no operation, means load misses.
  for (const CacheRow& cache : kCacheRows) {
    const std::string stem = to_lower(cache.name);
    if (wanted == stem + "-misses" && cache.id != PERF_COUNT_HW_CACHE_BPU) {
      wanted = stem + "-load-misses";
    }
  }
  for (const GenericEvent& event : generic_events()) {
    if (to_lower(event.name) == wanted) return event;
  }
  return std::nullopt;
}

}  // namespace m1pmu

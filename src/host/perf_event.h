#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "chip/counters.h"

namespace m1pmu {

// perf_event_attr's type and config.
struct PerfEvent {
  std::uint32_t type = PERF_TYPE_HARDWARE;
  std::uint64_t config = 0;

  bool operator==(const PerfEvent&) const = default;
};

// The PMU of one core type, as sysfs describes it. Its events count only on its own CPUs.
struct PerfPmu {
  std::string name;  // "apple_firestorm_pmu"
  std::uint32_t type = 0;
  std::vector<int> cpus;  // empty where one PMU serves them all
  int event_bits = 8;
  PerfEvent cycles;
  PerfEvent instructions;

  // Apple's event ids are valid only if this is true. A virtual machine on Apple silicon has
  // Apple's MIDR, but at most an emulated Arm PMU.
  bool is_apple() const { return name.starts_with("apple_"); }
  // The raw event with this id. Throws Usage if the id is too wide, since the kernel would silently
  // truncate it.
  PerfEvent raw(EventId id) const;
  // One of perf's generic events of the hardware or of its caches.
  PerfEvent generic(std::uint64_t config, perf_type_id kind = PERF_TYPE_HARDWARE) const;
};

std::vector<PerfPmu> find_perf_pmus(const std::filesystem::path& root = "/");
// Nothing if the kernel has no driver for that CPU's counters.
std::optional<PerfPmu> find_perf_pmu(int cpu, const std::filesystem::path& root = "/");

struct PerfOptions {
  pid_t process = 0;            // 0 is the calling thread
  bool kernel = false;          // count the kernel's work for it too
  bool inherit = false;         // count its children too
  bool enable_on_exec = false;  // otherwise PERF_EVENT_IOC_ENABLE on the leader starts the group
};

struct PerfReading {
  std::vector<std::uint64_t> counts;  // in the order added, and never scaled
  std::uint64_t enabled_ns = 0;
  // Less than enabled_ns if it lost its counters or changed core type.
  std::uint64_t running_ns = 0;

  // Whether the group was counting for all the time that it was enabled.
  bool complete() const { return running_ns > 0 && running_ns == enabled_ns; }
  // The increase since an earlier reading of the same group. `earlier` may be empty.
  PerfReading since(const PerfReading& earlier) const;
};

// What perf_event_open is given for an event, which may be the leader of its group.
perf_event_attr perf_attributes(const PerfEvent& event, const PerfOptions& options, bool leads);

// Events that count together or not at all. The group starts disabled. Unless it is inherited it is
// pinned, so perf never multiplexes it. The kernel gives each event the first free counter that can
// count it, so add cycles, instructions, and then the others in the order of their planned
// counters.
class PerfGroup {
 public:
  explicit PerfGroup(const PerfOptions& options) : options_(options) {}

  // 0, or the errno of the refusal.
  int try_add(const PerfEvent& event);
  // Throws perf_error().
  void add(const PerfEvent& event);

  std::size_t size() const { return events_.size(); }
  int leader() const { return events_.at(0).get(); }

  // Totals since the group was opened. Nothing if others held the counters that it needs.
  std::optional<PerfReading> read() const;
  // Like read(), but returns false where that returns nothing. If `reading` is reused, it allocates
  // no memory.
  bool read_into(PerfReading& reading) const;

 private:
  PerfOptions options_;
  std::vector<Descriptor> events_;
};

// Whether a refusal of perf_event_open means that this machine has no such event.
bool means_no_such_event(int error);

// An Access error for a refusal of perf_event_open, with its remedy.
Error perf_error(int error, const PerfOptions& options, const std::filesystem::path& root = "/");

}  // namespace m1pmu

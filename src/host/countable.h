#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"
#include "host/perf_event.h"
#include "host/topology.h"

namespace m1pmu {

// The CPUs on which a program's events are counted.
struct CountingCpus {
  std::string core;       // empty if all the cores are alike and not Apple's
  std::vector<int> cpus;  // empty for any CPU, which needs `core` to be empty and no --cpu
};

// Chooses CPUs that are all of one type. Throws Usage.
CountingCpus choose_counting_cpus(const Topology& topology, std::optional<CoreType> core,
                                  std::optional<int> cpu);

// The PMU that serves these CPUs. If sysfs lists none, it returns a generic one, so that
// perf_event_open is still tried and its error can say what is wrong.
PerfPmu pmu_serving(const std::vector<PerfPmu>& pmus, const std::vector<int>& cpus);

// What a user's name for an event means on one PMU.
struct Countable {
  enum class Kind {
    Software,  // the kernel's own, which needs no counter
    Fixed,     // cycles or instructions, which every PMU has
    Apple,     // one for a programmable counter of Apple's PMU
    Generic,   // one for a counter of another PMU
    Foreign,   // one that this PMU does not have
  };

  Kind kind = Kind::Foreign;
  std::string name;  // as it is shown
  PerfEvent perf;    // for Software and Generic
  Event event;       // for Fixed and Apple
  bool happens_in_kernel = false;

  // Whether the two are spellings of one event.
  bool same_as(const Countable& other) const;
};

// Resolves the event names that `stat` and the library take. It must not outlive the table.
class CountableNames {
 public:
  // On other CPUs than Apple's, a numeric id is a raw event of that PMU, whatever the table says.
  CountableNames(const EventTable& table, PerfPmu pmu, bool apple_cpu)
      : table_(table), pmu_(std::move(pmu)), apple_cpu_(apple_cpu) {}

  const PerfPmu& pmu() const { return pmu_; }

  // A generic name, one of Apple's, or an id. Throws Usage.
  Countable event(std::string_view text) const;
  // A name in a metric's formula. Throws Usage.
  Countable in_formula(std::string_view name) const;
  // What to count for an item of a list: its event, or those of a metric or a group. Without
  // Apple's PMU, a metric has only the events that perf has generic names for. Throws Usage.
  std::vector<Countable> item(std::string_view text) const;

  // Why an event is Foreign.
  std::string_view why_foreign() const;

 private:
  Countable of_generic(const GenericEvent& generic) const;
  Countable of_apple(const Event& event, std::string name = {}) const;

  const EventTable& table_;
  PerfPmu pmu_;
  bool apple_cpu_;
};

}  // namespace m1pmu

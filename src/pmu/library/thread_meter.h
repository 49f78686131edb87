#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "host/affinity.h"
#include "pmu/library/meter_plan.h"
#include "pmu/library/module_bank.h"
#include "pmu/library/perf_bank.h"

namespace m1pmu {

struct ThreadMeterOptions {
  // With Life, a meter that counts through perf also confines its thread to the CPUs on which its
  // events count.
  LeaseTenure tenure = LeaseTenure::Region;
  bool perf_only = false;
  std::optional<CoreType> core;
  std::optional<int> cpu;
};

// Counts regions of the thread that made it. Both public interfaces are built on it.
class ThreadMeter {
 public:
  enum class From { Zero, EarlierCounts };

  // Throws only if the core or the CPU that the options ask for cannot be had.
  ThreadMeter(std::string_view list, const ThreadMeterOptions& options);

  // These throw Usage, and change nothing, if they are called in the wrong state or on another
  // thread.
  void start(From from);
  void stop();
  // Ends an open region, and may be called from any thread. The next region starts from zero.
  void abandon() noexcept;

  // The totals of the regions since the last start from zero. Throws Usage if there has been no
  // region, or one is open.
  const MeterCounts& counts() const;
  // An event's count so far in the open region. It works only for events that perf counts.
  std::optional<std::uint64_t> so_far(const MeterEntry& entry);

  const std::shared_ptr<const MeterPlan>& plan() const { return plan_; }
  // Null unless the module counts the hardware events.
  const ModuleBank* module() const { return module_ ? &*module_ : nullptr; }
  // The core's name, as in Source::core.
  const std::string& core_name() const { return core_name_; }

 private:
  enum class State { Unused, Counting, Stopped };

  void open_hardware(const Topology& topology, const ThreadMeterOptions& options,
                     MeterTarget& target);
  void require_own_thread() const;

  std::uint64_t thread_;
  State state_ = State::Unused;
  std::string core_name_;
  std::optional<ScopedAffinity> confined_;
  SoftwareBank software_;
  std::optional<ModuleBank> module_;
  std::optional<HardwarePerfBank> perf_;
  CounterBank* hardware_ = nullptr;  // one of those two, or null
  std::shared_ptr<const MeterPlan> plan_;
  MeterCounts counts_;
};

}  // namespace m1pmu

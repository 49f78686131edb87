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
  // With Life, the thread is also kept where its events count if that is through perf.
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

  // Each throws Usage if it is out of turn or on another thread, and then changes nothing.
  void start(From from);
  void stop();
  // Ends an open region, from any thread. The next must start from zero.
  void abandon() noexcept;

  // Of the regions since the last start from zero. Throws Usage if there is none, or one is open.
  const MeterCounts& counts() const;
  // An event's count in the open region, where perf counts it.
  std::optional<std::uint64_t> so_far(const MeterEntry& entry);

  const std::shared_ptr<const MeterPlan>& plan() const { return plan_; }
  // Null where perf counts the hardware events.
  const ModuleBank* module() const { return module_ ? &*module_ : nullptr; }
  // As a Source names it.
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

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "backend/trace.h"
#include "sim/trace/critical_path.h"
#include "sim/trace/stretches.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// Watches a core while the window is open, and adds up what each instruction of the real side does.
class CoreTracer final : public RunTracer, private CoreObserver {
 public:
  // Thrown through the core, to end a run whose later repetitions would add nothing.
  struct HasSeenEnough {};

  // The workload must last until finish().
  CoreTracer(const Workload& workload, const CoreConfig& config, const RunSize& size);

  // Call them straight after Core::drain.
  void open_window(Core& core);
  void close_window(Core& core);
  [[nodiscard]] bool is_finished() const { return is_finished_; }

  Trace finish() override;
  double time_without(CoreLimits limits, std::span<const std::uint32_t> only) override;
  std::optional<CarriedChain> carried_chain(std::span<const std::uint32_t> loop) override;

 private:
  static constexpr std::size_t kEventCount = 6;
  using EventCounts = std::array<std::uint64_t, kEventCount>;

  // What is known of one instruction. Its number is its index in `seen_`, where index 0 stands for
  // the whole harness.
  struct Seen {
    Address address = 0;
    const Prepared* prepared = nullptr;
    std::uint64_t runs = 0;
    std::uint64_t fused_runs = 0;
    std::uint64_t extra_latency = 0;
    std::uint32_t last_successor = 0;
    std::set<std::uint32_t> successors;
    EventCounts events{};
  };

  void started(const Prepared& prepared, const Outcome& outcome) override;
  void issued(const UopTiming& timing) override;
  void finished(const InstructionTiming& timing) override;

  void begin_repetition();
  std::uint32_t number_at(Address pc);
  std::uint32_t first_number_at(Address pc);
  void note_successor();
  TracedInstruction describe(std::uint32_t number) const;

  const Workload& workload_;
  const Program& program_;
  CoreConfig config_;
  std::uint64_t followed_;  // how many repetitions of a window are traced
  std::uint64_t begun_ = 0;
  Address next_repetition_ = 0;  // where it starts, if the run is to be cut short
  CriticalPath path_;
  Stretches stretches_;
  Core* core_ = nullptr;
  Cycle opened_at_ = 0;
  bool is_finished_ = false;

  std::vector<std::uint32_t> numbers_;  // by the place of a word in the program
  std::vector<Seen> seen_;
  Step step_;
  std::uint32_t previous_ = kHarnessInstruction;  // the last instruction outside the harness
  EventCounts events_{};
  UopCost last_cost_;
  std::uint8_t group_before_ = 0;  // pipe group of the previous instruction's last uop
  std::array<std::uint64_t, kMostPipeGroups> work_{};
  CoreLimits met_;
  Trace trace_;
};

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "backend/backend.h"
#include "sim/machine/simulated_pmu.h"

namespace m1pmu {

// All that is needed to read a simulated run again, with any events and fresh noise.
struct RunRecord {
  PmuTape tape;
  std::optional<std::uint64_t> freeze_after;
  std::uint64_t window_result = 0;
  CallOutcome call;

  bool operator==(const RunRecord&) const = default;
};

// The state that a run leaves for the next one.
struct Aftermath {
  std::uint64_t memory_change = 0;  // see Runner::memory_change
  std::uint64_t learnt = 0;         // see Core::learnt

  bool operator==(const Aftermath&) const = default;
};

// Detects when the runs on one core start to repeat, so that later ones need not be simulated. That
// is when two runs in a row had the same request, gave the same counts, and left memory and the
// predictors in the same state.
class SteadyRuns {
 public:
  // Null unless simulating `request` would give this record and change nothing.
  std::shared_ptr<const RunRecord> repeats(const RunRequest& request) const {
    return steady_ && asks_the_same(request) ? record_ : nullptr;
  }

  // Call it only for a run that read no random input, timer or counter.
  void add(const RunRequest& request, std::shared_ptr<const RunRecord> record,
           const Aftermath& aftermath) {
    steady_ = record_ && asks_the_same(request) && *record == *record_ && aftermath == aftermath_;
    request_ = request;
    record_ = std::move(record);
    aftermath_ = aftermath;
  }

 private:
  bool asks_the_same(const RunRequest& request) const {
    return request.variant == request_.variant && request.freeze_after == request_.freeze_after &&
           request.call == request_.call;
  }

  RunRequest request_;
  std::shared_ptr<const RunRecord> record_;
  Aftermath aftermath_;
  bool steady_ = false;
};

}  // namespace m1pmu

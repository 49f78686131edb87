#pragma once

// Finds out, from counts alone, whether a function's calls can follow each other in long runs.

#include <functional>
#include <map>
#include <string>

#include "backend/backend.h"
#include "chip/events.h"

namespace m1pmu {

// In the order of how much each asks of the runs.
enum class CallHabit {
  Steady,       // every call does the same work
  Wanders,      // its own variables vary the work a little, as a random number generator does
  Drifts,       // a call changes what the next one does
  FollowsData,  // its branches depend on random memory
};

// What a result says about the habit; empty for Steady.
std::string describe(CallHabit habit);

// An interrupt in a long run may add a few counts.
bool is_same_count(std::int64_t a, std::int64_t b);
// Whether the measured code crashed, was stopped or did not end.
bool is_codes_fault(const Error& error);

class CallTrial {
 public:
  // Takes one undisturbed run of the loaded workload.
  using Run = std::function<Reading(const RunRequest&)>;

  CallTrial(Run run, const EventTable& events, bool memory_is_random);

  // With a workload of one call loaded. A fault of the first call is thrown as it is, and one of a
  // later call as LaterCallFailed, after which the workload must be loaded again.
  struct LaterCallFailed {};
  CallHabit examine(Variant side);
  // What that side's first call gave.
  const Reading& first_call(Variant side) const { return sides_.at(side).first; }

  // One that shows what a call costs once it is warm.
  const Reading& warm_call(Variant side) const { return sides_.at(side).warm; }

  // With a workload of `calls` loaded, for a side that is steady or wanders: its habit over that
  // many. If they are steady, `instructions` gets the count of such a run. This warms the workload
  // up.
  CallHabit examine_long_run(Variant side, std::uint64_t calls,
                             std::optional<std::uint64_t>& instructions);

 private:
  using Work = std::array<std::int64_t, kCounterCount>;
  struct Examined {
    Reading first;
    Reading warm;
    Work work{};                    // of the first call, less the harness's
    double instruction_spread = 0;  // how far the mean of wandering calls may lie from that
  };

  Work work_of(const RunRequest& request);
  std::vector<Work> series(Variant side, std::size_t calls, bool new_data);
  bool mispredicts_on_new_data(Variant side, std::size_t calls);
  bool changes_arguments(Variant side);
  bool wanders(Variant side);

  Run run_;
  Selection selection_{};
  Selection mispredicts_{};
  bool memory_is_random_;
  std::map<Variant, Examined> sides_;
  Reading last_;
};

}  // namespace m1pmu

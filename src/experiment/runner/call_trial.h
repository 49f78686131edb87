#pragma once

// Finds out, from counts alone, whether a function can be called many times in a row and still do
// the same work on the user's input. It compares a few single calls with each other, and then with
// one long run. If the work changes, each call must be counted in a window of its own, with the
// memory restored before it. A change that moves only addresses, and no count, is not seen.

#include <functional>
#include <map>
#include <string>

#include "backend/backend.h"
#include "chip/events.h"

namespace m1pmu {

// How a function's work varies from call to call. The first two allow long runs of calls. The last
// two need a window for each call.
enum class CallHabit {
  Steady,       // every call does the same work
  Wanders,      // its own variables vary the work a little, as a random number generator does
  Drifts,       // a call changes what the next one does
  FollowsData,  // its branches depend on random memory
};

// What a result says about the habit; empty for Steady.
std::string describe(CallHabit habit);

// Whether two counts agree to 1 part in 2000, since an interrupt in a long run may add a few
// counts.
bool is_same_count(std::int64_t a, std::int64_t b);
// Whether the measured code crashed, was stopped or did not end.
bool is_codes_fault(const Error& error);

class CallTrial {
 public:
  // Takes one undisturbed run of the loaded workload.
  using Run = std::function<Reading(const RunRequest&)>;

  CallTrial(Run run, const EventTable& events, bool memory_is_random);

  // examine() needs a workload of one call to be loaded. A fault in the first call is thrown as it
  // is. A fault in a later call is thrown as LaterCallFailed, after which the workload must be
  // loaded again.
  struct LaterCallFailed {};
  CallHabit examine(Variant side);
  // The reading of that side's first call.
  const Reading& first_call(Variant side) const { return sides_.at(side).first; }

  // The reading of a later call, with warm caches, if the side is steady. Otherwise that of its
  // first call.
  const Reading& warm_call(Variant side) const { return sides_.at(side).warm; }

  // Checks a side that was Steady or Wanders over a long run, and returns its habit there. A
  // workload of `calls` calls must be loaded, and this warms it up. If the habit is Steady,
  // `instructions` is set to the count of such a run.
  CallHabit examine_long_run(Variant side, std::uint64_t calls,
                             std::optional<std::uint64_t>& instructions);

 private:
  using Work = std::array<std::int64_t, kCounterCount>;
  struct Examined {
    Reading first;
    Reading warm;
    Work work{};  // the counts of the first call, less the harness's
    // For a function that wanders, how far the mean instructions of its calls may lie from those of
    // `work`.
    double instruction_spread = 0;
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

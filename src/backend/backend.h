#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/trace.h"
#include "base/limits.h"
#include "chip/chip.h"
#include "chip/counters.h"
#include "recording/recording.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// For a workload that calls a function.
struct CallRequest {
  // The memory and the variables are first put back as they were loaded. Random memory gets the
  // set of data with this number.
  std::optional<std::uint64_t> restores;
  bool skips_setup = false;  // the user's set-up function is not called
  bool skips_body = false;
  bool digests_arguments = false;

  bool operator==(const CallRequest&) const = default;
};

struct CallOutcome {
  std::uint64_t x0 = 0;  // as the last call left them
  std::uint64_t d0 = 0;
  std::uint64_t arguments_digest = 0;  // of the memory that they point to, if that was asked for

  bool operator==(const CallOutcome&) const = default;
};

struct RunRequest {
  Variant variant = Variant::Real;
  Selection selection{};
  // With Counting::UntilOverflow: preload the cycle counter to overflow after this many cycles.
  std::optional<std::uint64_t> freeze_after;
  CallRequest call;
  // If not 0, no program runs. The counters see this many passes through the fault handler.
  std::uint64_t rehearsed_faults = 0;
};

struct Reading {
  // What each counter counted, preload and wrap taken off. "Not counted" is never 0.
  std::array<std::optional<std::uint64_t>, kCounterCount> counts;
  // The run was preempted, or someone else wrote the PMU: drop it and take it again.
  bool disturbed = false;
  // The run was preempted, but is kept: see PreemptionPolicy.
  bool preempted = false;
  // How long the counters ran, if that was timed to within a few percent.
  std::optional<Seconds> time;
  CallOutcome call;
  // Expected faults that went through the kernel while the counters ran. The simulator has none.
  std::uint64_t handled_faults = 0;
};

// Reads a run that has been taken as if other events had been selected. It may not outlive its
// session.
using Recount = std::function<Reading(const Selection&)>;

// One workload, loaded. Its memory, caches and predictors persist from run to run.
class Session {
 public:
  virtual ~Session() = default;
  // Throws Fault (with the snippet's file, and its line where there is one), Timeout once the run
  // has taken `timeout` (see timeout_error()), Access or Interrupted. The session is then spent.
  virtual Reading run(const RunRequest& request, Seconds timeout) = 0;
  // For the last run. Empty unless the backend saw every event in it, as the simulator does.
  virtual Recount recount() { return {}; }
  // Starts to follow the runs of the real side, and may cut one short, which spends the session.
  // Null on hardware.
  virtual std::shared_ptr<RunTracer> trace(const RunSize& /*size*/) { return nullptr; }
};

enum class Counting { WholeWindow, UntilOverflow };

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Source& source() const = 0;
  // The register widths. Names come from source().chip, which is "unknown" on a scrambled chip.
  virtual const Chip& chip() const = 0;
  // Whether an event counts on the very counter that a Selection names. Perf picks its own.
  virtual bool chooses_counters() const = 0;
  // All of them, unless a check found some dead. A dead one's count is "not counted".
  virtual CounterMask working_counters() const { return kProgrammableCounters; }
  // False if the id is known to read zero whatever runs.
  virtual bool may_count(EventId /*id*/) const { return true; }
  // Throws Refused if this backend cannot count that way.
  virtual Target target(Counting counting) const = 0;
  // How many threads may each hold a session at once. On hardware only the opening thread may.
  virtual std::size_t most_threads() const { return 1; }
  // Sentences on what the counts of the real side rest on, beyond its code. Hardware has none.
  virtual std::vector<std::string> assumptions(const Workload& /*workload*/) const { return {}; }
  // Sentences on where it cannot do all that `keep`, `enter-kernel` or `on-fault` ask for.
  virtual std::vector<std::string> caveats(const Workload& /*workload*/) const { return {}; }
  // A thread holds one session at a time, which may not outlive the workload. The same seed gives
  // the same memory and the same x26 and x27, whatever ran before.
  virtual std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) = 0;
};

// What every backend says of a run that did not end.
Error timeout_error(const Workload& workload, Seconds timeout, std::optional<int> line);

// What every backend says of a crash at `pc`, with the address at fault where there is one.
Error fault_error(const Workload& workload, Variant variant, FaultKind kind, Address pc,
                  std::optional<Address> address = {});

}  // namespace m1pmu

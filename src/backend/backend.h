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

// The part of a RunRequest that applies if the workload calls a function.
struct CallRequest {
  // If set, the memory and the variables are first restored to their state after loading. Random
  // memory gets the set of random bytes with this number.
  std::optional<std::uint64_t> restores;
  bool skips_setup = false;  // the user's set-up function is not called
  bool skips_body = false;
  bool digests_arguments = false;

  bool operator==(const CallRequest&) const = default;
};

struct CallOutcome {
  std::uint64_t x0 = 0;  // x0 and d0 as the last call left them
  std::uint64_t d0 = 0;
  std::uint64_t arguments_digest = 0;  // a hash of the arguments' memory, if one was asked for

  bool operator==(const CallOutcome&) const = default;
};

struct RunRequest {
  Variant variant = Variant::Real;
  Selection selection{};
  // With Counting::UntilOverflow: preload the cycle counter to overflow after this many cycles.
  std::optional<std::uint64_t> freeze_after;
  CallRequest call;
  // If not 0, no program runs. Instead the counters count this many passes through the fault
  // handler, so that its counts can be subtracted.
  std::uint64_t rehearsed_faults = 0;
};

struct Reading {
  // What each counter counted, corrected for its preload and for wrapping. A counter that did not
  // count has no value, and never 0.
  std::array<std::optional<std::uint64_t>, kCounterCount> counts;
  // The run was preempted, or someone else wrote the PMU's registers. It must be dropped and taken
  // again.
  bool disturbed = false;
  // The run was preempted, but is kept: see PreemptionPolicy.
  bool preempted = false;
  // How long the counters ran. It is set only if that could be timed to within a few percent.
  std::optional<Seconds> time;
  CallOutcome call;
  // Expected faults that went through the kernel while the counters ran. The simulator has none.
  std::uint64_t handled_faults = 0;
};

// Reads a finished run again, as if other events had been selected. It must not outlive its
// session.
using Recount = std::function<Reading(const Selection&)>;

// One workload, loaded. Its memory, caches and predictors persist from run to run.
class Session {
 public:
  virtual ~Session() = default;
  // Throws Fault (with the snippet's file, and its line where there is one), Timeout once the run
  // has taken `timeout` (see timeout_error()), Access or Interrupted. After any of those the
  // session cannot be used again.
  virtual Reading run(const RunRequest& request, Seconds timeout) = 0;
  // A Recount of the last run. It is empty unless the backend counts every event in each run, as
  // the simulator does.
  virtual Recount recount() { return {}; }
  // Starts to trace the runs of the real side. The tracer may cut a run short, after which the
  // session cannot be used again. Returns null on hardware.
  virtual std::shared_ptr<RunTracer> trace(const RunSize& /*size*/) { return nullptr; }
};

enum class Counting { WholeWindow, UntilOverflow };

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Source& source() const = 0;
  // The chip, for its register widths. Event names come from source().chip instead, which is
  // "unknown" on a scrambled chip.
  virtual const Chip& chip() const = 0;
  // Whether an event counts on the very counter that a Selection names. Perf picks its own.
  virtual bool chooses_counters() const = 0;
  // The programmable counters, less any that a check found dead. A dead counter's reading has no
  // value.
  virtual CounterMask working_counters() const { return kProgrammableCounters; }
  // False if the id is known to read zero whatever runs.
  virtual bool may_count(EventId /*id*/) const { return true; }
  // Throws Refused if this backend cannot count that way.
  virtual Target target(Counting counting) const = 0;
  // How many threads may each hold a session at once. On hardware only the opening thread may.
  virtual std::size_t most_threads() const { return 1; }
  // Sentences for the result, on the assumptions behind the counts of the real side. Hardware has
  // none.
  virtual std::vector<std::string> assumptions(const Workload& /*workload*/) const { return {}; }
  // Sentences for the result, on where this backend cannot do all that `keep`, `enter-kernel` or
  // `on-fault` ask for.
  virtual std::vector<std::string> caveats(const Workload& /*workload*/) const { return {}; }
  // A thread may hold one session at a time, which must not outlive the workload. The same seed
  // gives the same memory and the same values of x26 and x27, whatever ran before.
  virtual std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) = 0;
};

// The error for a run that did not end, which is the same on every backend.
Error timeout_error(const Workload& workload, Seconds timeout, std::optional<int> line);

// The error for a crash at `pc`, which is the same on every backend. `address` is the bad address,
// if there is one.
Error fault_error(const Workload& workload, Variant variant, FaultKind kind, Address pc,
                  std::optional<Address> address = {});

}  // namespace m1pmu

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.h"
#include "chip/events.h"
#include "experiment/runner/call_trial.h"
#include "experiment/runner/shared_run.h"
#include "recording/recording.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// What every experiment on snippets works with.
struct RunContext {
  Backend& backend;
  const EventTable& events;
  Symbols parameters;              // --param
  std::optional<Seconds> timeout;  // --timeout
};

// The time that one snippet has left, for all its runs at all values of its parameters.
class Deadline {
 public:
  explicit Deadline(std::optional<Seconds> timeout);
  // How long the next run may take, which without --timeout is `usual` at most. Throws Timeout if
  // the time is up.
  Seconds allow_run(const std::string& file, Seconds usual = limits::kRunTime) const;

 private:
  std::optional<Seconds> timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// One snippet, built, loaded and warmed up with one run of each side. Unless the snippet sets
// `iterations`, the length of a run follows from its `expect` and from timing one repetition. If a
// function's calls cannot follow each other (see CallTrial), a run is several windows of one call
// each. On the simulator, requests for different events share a run (see SharedRun). Each run is
// added to the entry's tally at once, so that the tally survives a failure.
class SnippetRunner {
 public:
  SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                const Deadline& deadline, Counting counting = Counting::WholeWindow);
  SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                const Deadline& deadline, const Target& target,
                Counting counting = Counting::WholeWindow);
  // Loads code that the caller has built. The caller warms it up too.
  SnippetRunner(const RunContext& context, Workload workload, Entry& entry,
                const Deadline& deadline);

  const Backend& backend() const { return backend_; }
  const Workload& workload() const { return workload_; }
  // The real side's call as the user typed it. Empty if the side is not a call.
  const std::string& typed_call() const { return typed_call_; }
  // Whether barriers keep its calls apart.
  bool is_fenced() const { return spacing_ == CallSpacing::Fenced; }
  // An empty measurement of one side, with its code and repetitions.
  Measurement measurement(Variant variant, std::string name) const;

  // Loads the same code into fresh memory, and warms up its real side again.
  void reload();

  // Takes one run, and takes it again for as long as it is disturbed. Throws Refused if the runs
  // keep being disturbed.
  Reading run(const RunRequest& request);
  // Like run(), and adds what it counted to `counts`.
  Reading sample(const RunRequest& request, Counts& counts);
  // Traces one more run of the real side, whose earlier runs gave `usual`. It works only on the
  // simulator, and no run can follow it.
  std::shared_ptr<RunTracer> trace(const Counts& usual);

 private:
  void load(Workload workload);
  void record_clock(const Reading& reading);
  AssembledSnippet build(const Snippet& snippet, const BuildRequest& request);
  void start_calls(const Snippet& snippet, AssembledSnippet code, BuildRequest request,
                   const EventTable& events, const Target& target, Counting counting);
  CallHabit examine_calls(CallTrial& trial, const AssembledSnippet& code);
  std::optional<Failure> constructors_failure();
  std::uint64_t affordable_repetitions(const Target& target, std::uint64_t cost) const;
  std::uint64_t cost_of(const Reading& reading) const;
  std::optional<Reading> read_shared(const RunRequest& request, SharedRun::Use use);
  Reading run_anew(const RunRequest& request, SharedRun::Use use);
  Reading run_window(const RunRequest& request);
  Reading run_calls_alone(RunRequest request, std::vector<Recount>& windows);
  Reading run_calls_together(RunRequest request);

  Entry& entry_;
  Deadline deadline_;
  Backend& backend_;
  Workload workload_;
  std::unique_ptr<Session> session_;
  std::map<Variant, SharedRun> shared_;  // the last run of each program
  std::vector<double> recent_hz_;
  RunSize traced_size_;
  std::shared_ptr<RunTracer> tracer_;  // during trace()

  CallHabit habit_ = CallHabit::Steady;
  std::uint64_t windows_ = 1;    // in a run
  std::uint64_t next_data_ = 1;  // the set of random bytes for the next call that gets new ones
  std::optional<CallSpacing> spacing_;
  std::uint64_t elements_ = 0;
  std::string typed_call_;
  std::map<Variant, std::string> returned_;
  // The instructions of a long run of steady calls.
  std::map<Variant, std::optional<std::uint64_t>> steady_instructions_;
};

}  // namespace m1pmu

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.h"
#include "chip/events.h"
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

// The time that one snippet has left, over all its runs and all its parameters.
class Deadline {
 public:
  explicit Deadline(std::optional<Seconds> timeout);
  // How long the next run may take. Throws Timeout if the time is up.
  Seconds allow_run(const std::string& file) const;

 private:
  std::optional<Seconds> timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// One snippet, built, loaded and warmed up with one run of each side. Unless the snippet sets
// `iterations`, the length of a run follows from its `expect` and from a trial of one repetition.
// Runs are counted in the entry as they happen, so that the count survives a failure.
class SnippetRunner {
 public:
  SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                const Deadline& deadline, Counting counting = Counting::WholeWindow);
  SnippetRunner(const RunContext& context, const Snippet& snippet, Entry& entry,
                const Deadline& deadline, const Target& target);
  // Loads code that the caller has built. The caller warms it up too.
  SnippetRunner(const RunContext& context, Workload workload, Entry& entry,
                const Deadline& deadline);

  const Backend& backend() const { return backend_; }
  const Workload& workload() const { return workload_; }
  // An empty measurement of one side, with its code and repetitions.
  Measurement measurement(Variant variant, std::string name) const;

  // Loads the same code into fresh memory, and warms up its real side again.
  void reload() {
    load(workload_);
    run({Variant::Real});
  }

  // One undisturbed run. Throws Refused if the runs keep being disturbed.
  Reading run(const RunRequest& request);
  // The same, adding what it counted to `counts`.
  Reading sample(const RunRequest& request, Counts& counts);

 private:
  void load(Workload workload);
  void record_clock(const Reading& reading);
  std::uint64_t affordable_repetitions(Snippet snippet, const AssembledSnippet& code,
                                       const Target& target);

  Entry& entry_;
  Deadline deadline_;
  Backend& backend_;
  Workload workload_;
  std::unique_ptr<Session> session_;
  std::vector<double> recent_hz_;
};

}  // namespace m1pmu

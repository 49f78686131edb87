#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "backend/backend.h"
#include "chip/events.h"
#include "recording/recording.h"
#include "snippet/snippet.h"

namespace m1pmu {

// What every experiment on snippets works with.
struct Lab {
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

// One snippet, built, loaded and warmed up with one run of each side. It counts its runs in the
// entry that it is given, so that they are there even if one fails.
class Rig {
 public:
  Rig(const Lab& lab, const Snippet& snippet, Entry& entry, const Deadline& deadline,
      Counting counting = Counting::WholeWindow);
  Rig(const Lab& lab, const Snippet& snippet, Entry& entry, const Deadline& deadline,
      const Target& target);

  const Backend& backend() const { return backend_; }
  const Workload& workload() const { return workload_; }
  // An empty measurement of one side, with its code and repetitions.
  Measurement measurement(Variant variant, std::string name) const;

  // One undisturbed run. Throws Refused if the runs keep being disturbed.
  Reading run(const RunRequest& request);
  // The same, adding what it counted to `counts`.
  Reading sample(const RunRequest& request, Counts& counts);

 private:
  Entry& entry_;
  Deadline deadline_;
  const Backend& backend_;
  Workload workload_;
  std::unique_ptr<Session> session_;
};

}  // namespace m1pmu

#pragma once

#include <memory>
#include <string>

#include "chip/events.h"
#include "sim/machine/sim.h"
#include "support/workloads.h"

namespace m1pmu {

// A snippet's text, loaded on a simulated chip.
class LoadedSnippet {
 public:
  explicit LoadedSnippet(const std::string& text, const BackendOptions& options = {},
                         Counting counting = Counting::WholeWindow)
      : backend_(open_sim_backend(options)),
        workload_(build_workload(parse_plain_snippet({"test", "test.s", text}), {},
                                 backend_->target(counting))),
        session_(backend_->load(workload_, options.seed)) {}

  Reading run(const RunRequest& request = {}, Seconds timeout = Seconds{60}) {
    return session_->run(request, timeout);
  }

  // One id on all eight counters.
  Reading count(EventId id, Variant variant = Variant::Real) {
    RunRequest request{.variant = variant};
    std::fill(request.selection.begin() + kFirstProgrammable, request.selection.end(), id);
    return run(request);
  }

  // Per repetition after a warm-up, with the harness's share taken off.
  double rate(std::string_view name, Variant variant = Variant::Real) {
    const Event event = EventTable(backend_->chip()).resolve(name);
    const auto counted = [&](Variant which) {
      count(event.id, which);
      return static_cast<double>(*count(event.id, which).counts[event.counters.list().back()]);
    };
    return (counted(variant) - counted(Variant::Empty)) /
           static_cast<double>(workload_.repetitions());
  }

 private:
  std::unique_ptr<Backend> backend_;
  Workload workload_;
  std::unique_ptr<Session> session_;
};

}  // namespace m1pmu

#pragma once

#include <functional>
#include <memory>

#include "backend/options.h"

namespace m1pmu {

using Tamper = std::function<void(const RunRequest&, Reading&)>;

// The simulator, with each reading changed on its way out.
class TamperedBackend : public Backend {
 public:
  TamperedBackend(Tamper tamper, bool chooses) : tamper_(std::move(tamper)), chooses_(chooses) {}

  const Source& source() const override { return sim_->source(); }
  const Chip& chip() const override { return sim_->chip(); }
  bool chooses_counters() const override { return chooses_; }
  Target target(Counting counting) const override { return sim_->target(counting); }
  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    return std::make_unique<TamperedSession>(sim_->load(workload, seed), tamper_);
  }

 private:
  struct TamperedSession : Session {
    TamperedSession(std::unique_ptr<Session> session, Tamper change)
        : inner(std::move(session)), tamper(std::move(change)) {}
    Reading run(const RunRequest& request, Seconds timeout) override {
      Reading reading = inner->run(request, timeout);
      tamper(request, reading);
      return reading;
    }
    std::unique_ptr<Session> inner;
    Tamper tamper;
  };

  std::unique_ptr<Backend> sim_ = open_sim_backend({});
  Tamper tamper_;
  bool chooses_;
};

}  // namespace m1pmu

#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/gates/check.h"
#include "recording/recording.h"

namespace m1pmu {

// How a result of `measure` compares with the baseline's result of the same name. Figures are per
// repetition.
struct ResultGate {
  bool has_limits = false;
  std::vector<GateCheck> checks;  // empty if the result failed, or the baseline lacks it
};

// The results that `measure --baseline` compares with. It may not outlive the table.
class CodeBaseline {
 public:
  // Takes the part that is of the same backend, core and model as `source`. Throws Usage if there
  // is none, or if a limit names nothing.
  CodeBaseline(std::vector<Recording> parts, std::string file, Source source,
               const EventTable& table, std::vector<GateLimit> limits);

  // The names are as -e takes them.
  const std::vector<GateLimit>& limits() const { return limits_; }

  // For use before anything runs. Throws Usage if results of these names cannot be compared, or the
  // gate could never fail. Returns a warning for each result that only one side has.
  std::vector<std::string> check_plan(const std::vector<std::string>& names, bool latency,
                                      std::size_t samples) const;

  // Without limits it compares cycles and instructions. It adds a warning if the call, parameters,
  // memory or compiler differ from the baseline's.
  ResultGate compare(const Entry& entry, std::vector<std::string>& warnings) const;

 private:
  const Entry* stored_result(const std::string& name) const;
  std::optional<GatedRuns> runs_of(const Entry& entry, const GateLimit& limit) const;
  Allowance allowance_for(const Entry& then, const Entry& now, const GateLimit& limit) const;
  bool repeats_exactly() const;

  std::string file_;
  Source source_;
  const EventTable& table_;
  std::vector<GateLimit> limits_;
  Recording stored_;
  std::map<std::string, std::size_t> places_;  // of the stored results of `measure`, by name
};

}  // namespace m1pmu

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/metrics/metrics.h"
#include "analysis/profile/charges.h"

namespace m1pmu {

// Works out the metrics that some code's samples support. It may not outlive its arguments.
class SampledMetrics {
 public:
  // With no `names`, they are all that the profile's events allow.
  SampledMetrics(const ProfileEntry& profile, const Charges& charges, const Source& source,
                 const EventTable& table, const std::vector<std::string>& names);

  // Empty if the function has too few samples for any metric.
  MetricReport of_function(std::size_t function) const;
  MetricReport of_whole() const;

 private:
  using Events = std::vector<std::size_t>;  // in ProfileEntry::events
  // One event of a formula. Its count is the sum of `events`, divided by the sum of `per` if that
  // is not empty.
  struct Term {
    std::string name;
    Events events;
    Events per;
  };
  struct Recipe {
    // One for each of MetricDefinition::events; empty if any was not sampled.
    std::vector<Term> terms;
    Events inputs;
    std::vector<std::string> missing;
    bool has_cycles = false;
  };

  Events events_named(const std::string& name) const;
  Recipe recipe_for(const MetricDefinition& metric) const;
  std::vector<std::string> allowed_metrics() const;
  bool supports(const MetricDefinition& metric, const Recipe& recipe, std::vector<double> counts,
                const std::vector<double>& errors) const;
  MetricReport evaluate(const std::vector<double>& counts, const std::vector<bool>& wanted) const;
  MetricReport report_on(std::span<const Charge> charges, bool blurred) const;

  const ProfileEntry& profile_;
  const Charges& charges_;
  const EventTable& table_;
  std::vector<std::string> names_;  // canonical; empty for an event that can give no metric
  Events cycles_;
  Events instructions_;
  Events uops_;
  bool all_allowed_;  // no metric was asked for by name
  CoreSlots slots_;
  MetricEvaluator evaluator_;
  std::vector<Recipe> recipes_;  // by MetricEvaluator::metrics()
};

}  // namespace m1pmu

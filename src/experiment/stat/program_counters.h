#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/stat/stat_plan.h"

namespace m1pmu {

// Counts the events of one run of a program.
class ProgramCounters {
 public:
  virtual ~ProgramCounters() = default;

  // Opens a group of events. Returns 0, or the errno with which the kernel refused it.
  virtual int open(const CountedGroup& group, const PerfOptions& options) = 0;
  // Closes the groups, and returns their readings in order. A group that never ran has none.
  virtual std::vector<std::optional<PerfReading>> finish() = 0;
};

class PerfProgramCounters final : public ProgramCounters {
 public:
  int open(const CountedGroup& group, const PerfOptions& options) override;
  std::vector<std::optional<PerfReading>> finish() override;

 private:
  std::vector<PerfGroup> groups_;
};

// The events of a plan that this machine does not count.
struct Uncountable {
  std::vector<std::string> names;
  std::string reason;
  // Set if the kernel refused for another reason, such as permission.
  std::optional<Failure> refusal;
};

// Takes those events out of the plan's groups.
Uncountable drop_uncountable(StatPlan& plan, ProgramCounters& counters, const PerfOptions& options);

// Splits each pass that the kernel refuses as one group. The plan assumes ten counters, and a
// driver may offer fewer.
void split_passes(StatPlan& plan, ProgramCounters& counters, const PerfOptions& options);

}  // namespace m1pmu

#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/instructions/pipe_layout.h"
#include "experiment/runner/batch.h"
#include "experiment/table/test_runner.h"
#include "snippet/generate/form.h"

namespace m1pmu {

// Finds the pipes of forms by timing them among blockers. A blocker is an instruction whose
// independent copies keep a known set of pipes full. A uop that can go to another pipe adds no time
// to it, and one that cannot does. The analysis decides which mixes to time, and this class runs
// them.
class PipeTests {
 public:
  explicit PipeTests(TestRunner& runner) : runner_(runner) {}

  // Times the blockers against each other, which gives the core's pipes, and adds that entry to the
  // batch.
  void find_blockers(Batch& batch);
  // Times a form's mixes and adds them to its entry, which must have its throughput already.
  // Several threads may call it at once.
  void add_mixes(const Form& form, Entry& entry) const;

 private:
  TimeMix live_mixes(const Form* form, Entry& entry) const;
  Measurement run_mix(const Mix& mix, const Form* form, Entry& entry) const;

  TestRunner& runner_;
  std::map<std::string, Form> blockers_;  // by mnemonic
  PipeLayout layout_;
};

}  // namespace m1pmu

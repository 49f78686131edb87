#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/instructions/pipe_layout.h"
#include "experiment/runner/batch.h"
#include "experiment/table/test_runner.h"
#include "snippet/generate/form.h"

namespace m1pmu {

// Runs forms against blockers, to find their pipes.
class PipeTests {
 public:
  explicit PipeTests(TestRunner& runner) : runner_(runner) {}

  // Adds to the batch the blockers' entry, from which the core's pipes follow.
  void find_blockers(Batch& batch);
  // Adds its mixes to the entry of a form, which has its throughput. Threads may share the calls.
  void add_mixes(const Form& form, Entry& entry) const;

 private:
  TimeMix live_mixes(const Form* form, Entry& entry) const;
  Measurement run_mix(const Mix& mix, const Form* form, Entry& entry) const;

  TestRunner& runner_;
  std::map<std::string, Form> blockers_;  // by mnemonic
  PipeLayout layout_;
};

}  // namespace m1pmu

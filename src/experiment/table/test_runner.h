#pragma once

#include <optional>
#include <span>

#include "experiment/runner/snippet_runner.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// Runs generated tests. Threads may share one.
class TestRunner {
 public:
  explicit TestRunner(const RunContext& context);

  WordCache& words() { return words_; }
  // The length of a run on this backend.
  const TestLength& length() const { return length_; }

  // Counts cycles and instructions. The runs are added to the entry's tally, and the measurement is
  // the caller's to add. Throws what SnippetRunner does.
  Measurement time(const InstructionTest& test, Entry& entry,
                   const std::optional<TestLength>& length = {});
  // Counts events too, eight to a run. Those whose counters were not known are placed, for the
  // form's other tests. If the entry has no baseline yet, it gets that of the window alone.
  Measurement count(const InstructionTest& test, std::vector<Event>& events, Entry& entry);

 private:
  const RunContext& context_;
  Target target_;
  TestLength length_;
  int timed_runs_;
  int counted_runs_;
  WordCache words_;
};

// What a recording says of a test, before any counts.
Measurement describe_test(const InstructionTest& test);

// The error of a test of `code`, without the lines of the generated test. They mean nothing to
// someone who typed an instruction.
Failure failure_of_test(const Error& error, const Words& code);

}  // namespace m1pmu

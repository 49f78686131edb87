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

  // Counts cycles and instructions. The runs are added to the entry's tally, but the caller must
  // add the measurement. Throws what SnippetRunner throws.
  Measurement time(const InstructionTest& test, Entry& entry,
                   const std::optional<TestLength>& length = {});
  // Like time(), and counts `events` too, eight to a run. It fills in the counters of events where
  // those were not known, so that the form's other tests can reuse them. If the entry has no
  // baseline yet, it gets that of the window without a loop.
  Measurement count(const InstructionTest& test, std::vector<Event>& events, Entry& entry);

 private:
  const RunContext& context_;
  Target target_;
  TestLength length_;
  int timed_runs_;
  int counted_runs_;
  WordCache words_;
};

// A measurement that describes the test, and has no counts yet.
Measurement describe_test(const InstructionTest& test);

// The failure to report for a test of `code`. It leaves out the file and line, since the lines of a
// generated test mean nothing to someone who typed one instruction.
Failure failure_of_test(const Error& error, const Words& code);

}  // namespace m1pmu

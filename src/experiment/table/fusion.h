#pragma once

#include <vector>

#include "experiment/runner/batch.h"
#include "snippet/generate/fusion_list.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// Adds an entry for each subject. Every subject is timed, which works on a chip without event
// names. Its issued uops are counted too, if the context has a name for that event.
void run_fusion(const RunContext& context, const std::vector<FusionSubject>& subjects,
                Batch& batch);

// The tests with which a run of a subject starts. Throws Syntax, Assembly or Refused.
std::vector<InstructionTest> first_fusion_tests(const FusionSubject& subject, WordCache& words);

}  // namespace m1pmu

#pragma once

#include <string>
#include <vector>

#include "snippet/generate/form.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// Every test of a form: its uops first, then a latency for each result and each input that the
// result depends on, then its throughput. For a memory access, a last test counts the uops again
// with nops between the copies. Throws Refused if no test can be written.
std::vector<InstructionTest> tests_of(const Form& form);

// The latency tests alone.
std::vector<InstructionTest> latency_tests_of(const Form& form);

// Independent copies of two forms, evenly interleaved and in different registers, to see whether
// they compete for a pipe. The test's `copies` are those of the first form.
InstructionTest mixed_test(const Form& form, unsigned copies, const Form& blocker,
                           unsigned blocker_copies);

// The mix of mixed_test() with a nop in place of each copy of the first form. What remains of it
// are the helpers that it cannot run without, so that their cycles can be subtracted.
InstructionTest mixed_helpers_test(const Form& form, unsigned copies, const Form& blocker,
                                   unsigned blocker_copies);

// Fills the cache with the lines of every test of these instructions, in a few runs of the
// assembler. An instruction that has no tests is skipped, since read_form() or tests_of() will
// report why.
void assemble_tests_of(const std::vector<std::string>& instructions, WordCache& words);

}  // namespace m1pmu

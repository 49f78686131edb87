#pragma once

#include <string>
#include <vector>

#include "snippet/generate/form.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// Every test of a form: "uops" first, then a latency for each result and each input that it
// depends on, then the throughput. An access to memory has its uops counted again at the end, with
// nops between the copies. Throws Refused if no test can be written.
std::vector<InstructionTest> tests_of(const Form& form);

// The latency tests alone.
std::vector<InstructionTest> latency_tests_of(const Form& form);

// Independent copies of two forms, evenly interleaved and in different registers, to see whether
// they compete for a pipe. The test's `copies` are those of the first form.
InstructionTest mixed_test(const Form& form, unsigned copies, const Form& blocker,
                           unsigned blocker_copies);

// The same with only the instructions that the first form cannot run without.
InstructionTest mixed_helpers_test(const Form& form, unsigned copies, const Form& blocker,
                                   unsigned blocker_copies);

// Assembles, in a few runs of the assembler, the lines of every test of these instructions. One
// that has no tests is passed over, since read_form() or tests_of() will say why.
void assemble_tests_of(const std::vector<std::string>& instructions, WordCache& words);

}  // namespace m1pmu

#pragma once

#include <span>
#include <string>

#include "snippet/image/object_code.h"

namespace m1pmu {

// Throws Refused, with the line, for code that could hang the core or spoil the counts: a write to
// one of Apple's registers, a system call, or a branch past the end of its section.
void refuse_unsafe_code(const ObjectCode& code, const std::string& file);

// Replaces each such write or system call in linked code with a trap, which is reported as refused
// only if it is reached. Linked code may hold them on paths that never run, as the C library does.
// Throws Refused for a write that is marked as data, which cannot be replaced.
void withhold_unsafe_code(LinkedCode& code, const std::string& file);

// Finds a register for the loop's counter: one that no side uses and `//@ keep` does not name. It
// looks at the machine code, so registers that macros produce are seen. A run of one turn needs the
// register only before the body, so there it may be one that the body writes before it reads it.
// Throws Refused if there is none.
int find_free_register(std::span<const ObjectCode> sides, const RegisterSet& kept, bool one_turn,
                       const std::string& file);

// Bit n is set if the snippet's own code may read the value that the harness put in xn. Linked code
// is not examined, since the calling convention keeps it from doing so.
std::uint32_t registers_taken_from_harness(const ObjectCode& code);

}  // namespace m1pmu

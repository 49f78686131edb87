#pragma once

#include <span>
#include <string>

#include "snippet/image/object_code.h"

namespace m1pmu {

// Throws Refused, with the line, for code that could hang the core or spoil the counts: a write to
// one of Apple's registers, a system call, or a branch past the end of its section.
void refuse_unsafe_code(const ObjectCode& code, const std::string& file);

// Linked code may hold such instructions where nothing reaches them, as the C library does. Each
// becomes a trap, which is refused if it is reached. Throws Refused if one is marked as data.
void withhold_unsafe_code(LinkedCode& code, const std::string& file);

// An integer register that no side changes or keeps. A run of one turn needs it only before the
// body, so there it may be one that the body writes before it reads it. Throws Refused if there is
// none.
int find_free_register(std::span<const ObjectCode> sides, const RegisterSet& kept, bool one_turn,
                       const std::string& file);

// Bit n is set if the snippet's own code may read what the harness put in xn. The calling
// convention keeps linked code from doing so.
std::uint32_t registers_taken_from_harness(const ObjectCode& code);

}  // namespace m1pmu

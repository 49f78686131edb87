#pragma once

#include <span>
#include <string>

#include "snippet/object/object_code.h"

namespace m1pmu {

// Throws Refused, with the line, for code that could hang the core or spoil the counts: a write to
// one of Apple's registers, a system call, or a branch past the end of its section.
void refuse_unsafe_code(const ObjectCode& code, const std::string& file);

// An integer register that no side changes. Throws Refused if there is none.
int find_free_register(std::span<const ObjectCode> sides, const std::string& file);

}  // namespace m1pmu

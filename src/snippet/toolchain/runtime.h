#pragma once

// A small runtime for linked code. It replaces the start-up of a process, and the parts of the C
// library that need a kernel.

#include <string>
#include <string_view>

#include "snippet/source/memory.h"

namespace m1pmu {

// Routines for a set-up. The first sets the thread pointer and starts the C library. The second
// runs the constructors of the user's files. Both do their work once, until the variables are
// restored.
inline constexpr std::string_view kStartRoutine = "m1pmu.start";
inline constexpr std::string_view kConstructRoutine = "m1pmu.construct";
// The allocator's heap lies near the end of a program's address range.
inline constexpr std::uint64_t kHeapBytes = 16 * kMiB;
inline constexpr std::uint64_t kHeapOffset = layout::kCodeStride - 2 * kHeapBytes;
// The allocator jumps here when its heap is used up.
inline constexpr std::string_view kHeapIsFull = "m1pmu.heap_is_full";

// The object file with those routines and with the stand-ins for malloc and the like. The linker
// takes the first definition of a name, so this goes after the user's files and before the
// libraries. Throws Assembly.
const std::string& runtime_object();

// Whether a result must say that this routine was replaced by a stand-in. Aliases such as operator
// new are not listed.
bool is_stand_in(std::string_view symbol);

// Whether a routine or variable of the libraries can only print, throw or end the process. These
// are left undefined, so that an error can name the one that was reached.
bool needs_operating_system(std::string_view symbol);

}  // namespace m1pmu

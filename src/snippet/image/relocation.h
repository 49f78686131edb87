#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "snippet/image/object_code.h"

namespace m1pmu {

// Patches the instruction or datum at the start of `bytes`, which will lie at `place`, to refer to
// `target`. Throws Assembly, without a file or line.
//
// The system's linker cannot do this for the harness: each copy of an unrolled body refers to its
// own labels, and the number of copies is chosen after the code is assembled.
void apply_relocation(std::span<std::byte> bytes, std::uint32_t type, Address place,
                      Address target);

}  // namespace m1pmu

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "snippet/image/object_code.h"

namespace m1pmu {

// The system's linker cannot do this for the harness: each copy of an unrolled body refers to its
// own labels, and the copies are made after the code is assembled.
// Makes the instruction or datum at the start of `bytes`, which will lie at `place`, refer to
// `target`. Throws Assembly, with no file or line.
void apply_relocation(std::span<std::byte> bytes, std::uint32_t type, Address place,
                      Address target);

}  // namespace m1pmu

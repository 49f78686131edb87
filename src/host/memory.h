#pragma once

#include <cstdint>
#include <optional>

namespace m1pmu {

// The bytes that can be allocated and written without swapping, if the kernel says.
std::optional<std::uint64_t> available_memory();

}  // namespace m1pmu

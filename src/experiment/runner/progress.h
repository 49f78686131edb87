#pragma once

#include <cstddef>
#include <functional>

namespace m1pmu {

// A callback that is told how many of one snippet's points are done. It may be empty.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace m1pmu

#pragma once

#include <cstdint>

#include "snippet/workload.h"

namespace m1pmu {

// Writes `running` to PMCR0, and `stopped` to close.
Window pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// The same, but it leaves what PMCR0 held just before closing in Mailbox::window_result.
Window checked_pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// Enables and disables the perf group whose leader the worker keeps at this descriptor.
inline constexpr int kPerfLeaderDescriptor = 200;
Window perf_window();

}  // namespace m1pmu

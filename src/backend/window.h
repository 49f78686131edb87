#pragma once

#include <cstdint>
#include <optional>

#include "base/limits.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// Writes `running` to PMCR0, and `stopped` to close.
Window pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// The same, but it leaves what PMCR0 held just before closing in Mailbox::window_result.
Window checked_pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// Reads the system timer just outside another window. window_time() gives the time in between, or
// nothing if it is too short for a timer of 24 MHz, or if the window was not a timed one.
Window timed_window(const Window& inner);
std::optional<Seconds> window_time(const Mailbox& mailbox);

// Enables and disables the perf group whose leader the worker keeps at this descriptor.
inline constexpr int kPerfLeaderDescriptor = 200;
Window perf_window();

}  // namespace m1pmu

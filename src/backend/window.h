#pragma once

#include <cstdint>
#include <optional>

#include "backend/streaming_mode.h"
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

// Ends streaming mode once another window has closed. A set-up may have entered it, and the
// worker's own code cannot run in it.
Window leaving_streaming_mode(const Window& inner, Sme sme);

// Enables and disables the perf group whose leader the worker keeps at this descriptor. The body
// finds streaming mode and its registers as the set-up left them, and closing ends that mode.
inline constexpr int kPerfLeaderDescriptor = 200;
Window perf_window(Sme sme);

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <optional>

#include "backend/streaming_mode.h"
#include "base/limits.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// A window that writes `running` to PMCR0 to open, and `stopped` to close.
Window pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// Like pmcr0_window(), and it also stores in Mailbox::window_result what PMCR0 held just before
// closing.
Window checked_pmcr0_window(std::uint64_t running, std::uint64_t stopped);

// Wraps a window in two reads of the system timer. window_time() gives the time between them. It
// gives nothing if that is too short to time with a 24 MHz timer, or if the window was not a timed
// one.
Window timed_window(const Window& inner);
std::optional<Seconds> window_time(const Mailbox& mailbox);

// Wraps a window so that streaming mode ends after it closes. A set-up may have entered that mode,
// and the worker's own code cannot run in it.
Window leaving_streaming_mode(const Window& inner, Sme sme);

// perf_window() enables and disables the perf group whose leader the worker keeps at this
// descriptor. Opening preserves streaming mode and its registers for the body, and closing ends
// that mode.
inline constexpr int kPerfLeaderDescriptor = 200;
Window perf_window(Sme sme);

}  // namespace m1pmu

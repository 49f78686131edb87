#pragma once

#include <chrono>
#include <cstdint>

namespace m1pmu {

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

using Seconds = std::chrono::duration<double>;

// The limits on input and on run time. Only the last two can be raised, with --timeout.
// docs/commands.md lists those that users are likely to meet.
namespace limits {

inline constexpr std::uint64_t kSnippetBytes = 4 * kMiB;
inline constexpr std::uint64_t kCodeBytes = 64 * kMiB;
inline constexpr std::uint64_t kAlignmentBytes = 16 * kMiB;
inline constexpr std::uint64_t kMemoryBytes = 4 * kGiB;
inline constexpr std::uint64_t kRepetitions = std::uint64_t{1} << 40;
inline constexpr int kNesting = 64;  // of expressions, JSON and property lists
inline constexpr std::uint64_t kParameters = 256;
inline constexpr std::uint64_t kArguments = 32;
inline constexpr std::uint64_t kArgumentBlocks = 64;  // of `mem`; and of strings, files and arrays
inline constexpr std::uint64_t kArgumentFileBytes = 256 * kMiB;
inline constexpr std::uint64_t kPastedInstructions = 8000;  // so that `tbz` can reach any of them
inline constexpr std::uint64_t kAnnotatedInstructions = 100'000;
inline constexpr std::uint64_t kScanPoints = 10'000;
// An atlas holds a comparison of every two of its cores and models, so its size grows with their
// square.
inline constexpr std::uint64_t kComparedSides = 24;
inline constexpr std::uint64_t kSamples = 100'000;
inline constexpr std::uint64_t kRecordingBytes = 4 * kGiB;
inline constexpr std::uint64_t kRecordingLineBytes = 256 * kMiB;
inline constexpr std::uint64_t kImportedFileBytes = 64 * kMiB;  // a page, a CSV, an event table
inline constexpr std::uint64_t kAssemblerMemoryBytes = 1 * kGiB;
inline constexpr Seconds kAssemblerTime{10};
// Without --timeout: for all the runs of one snippet, and for any one of them.
inline constexpr Seconds kSnippetTime{300};
inline constexpr Seconds kRunTime{5};

}  // namespace limits
}  // namespace m1pmu

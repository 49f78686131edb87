#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace m1pmu {

// Each has a scheduler and pipes of its own.
enum class IssueUnit : std::uint8_t { Integer, LoadStore, Simd };
inline constexpr std::size_t kIssueUnitCount = 3;

// A bit for each pipe of a core.
using PipeMask = std::uint32_t;

// The most pipes that a unit can have.
unsigned most_pipes(IssueUnit unit);
// One pipe of a unit, counted from 0.
PipeMask pipe_of(IssueUnit unit, unsigned index);
// The unit of the lowest pipe.
IssueUnit unit_of(PipeMask pipes);

// Pipes of one unit, as a model file has them: "i1-6", "m1-2,4" or "v4".
std::string pipes_text(PipeMask pipes);
std::optional<PipeMask> parse_pipes(std::string_view text);

}  // namespace m1pmu

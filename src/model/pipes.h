#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

// Cycles of work that any of some pipes can do.
struct PipeWork {
  PipeMask pipes = 0;
  double cycles = 0;
};

// The set of pipes that has the most to do however well the work is spread, with the cycles for
// which each of them is busy. The search is exponential, so it uses only the first 16 items.
PipeWork busiest_pipes(std::span<const PipeWork> work);
// The load on every pipe that has work, as sets of equally busy pipes, the busiest first.
std::vector<PipeWork> pipe_pressure(std::vector<PipeWork> work);

// Pipes of one unit, as a model file has them: "i1-6", "m1-2,4" or "v4".
std::string pipes_text(PipeMask pipes);
std::optional<PipeMask> parse_pipes(std::string_view text);

}  // namespace m1pmu

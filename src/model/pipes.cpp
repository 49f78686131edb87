#include "model/pipes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kUnitLetters = "imv";
// Where each unit's pipes start in a mask, and where the last unit's end.
constexpr std::array<unsigned, kIssueUnitCount + 1> kFirstBits = {0, 16, 24, 32};

unsigned first_bit(IssueUnit unit) { return kFirstBits.at(static_cast<std::size_t>(unit)); }

}  // namespace

unsigned most_pipes(IssueUnit unit) {
  return kFirstBits.at(static_cast<std::size_t>(unit) + 1) - first_bit(unit);
}

PipeMask pipe_of(IssueUnit unit, unsigned index) {
  return PipeMask{1} << (first_bit(unit) + index);
}

IssueUnit unit_of(PipeMask pipes) {
  const auto lowest = static_cast<unsigned>(std::countr_zero(pipes));
  if (lowest < first_bit(IssueUnit::LoadStore)) return IssueUnit::Integer;
  return lowest < first_bit(IssueUnit::Simd) ? IssueUnit::LoadStore : IssueUnit::Simd;
}

// For any subset of the items, their total work over the number of pipes that can run any of them
// is a lower bound on the time. The largest of these bounds can be reached.
PipeWork busiest_pipes(std::span<const PipeWork> work) {
  constexpr std::size_t kMostItems = 16;
  const std::size_t count = std::min(work.size(), kMostItems);
  PipeWork busiest;
  for (unsigned chosen = 1; chosen < 1U << count; ++chosen) {
    PipeWork sum;
    for (std::size_t index = 0; index < count; ++index) {
      if ((chosen >> index & 1) == 0) continue;
      sum.pipes |= work[index].pipes;
      sum.cycles += work[index].cycles;
    }
    sum.cycles /= std::popcount(sum.pipes);
    if (sum.cycles > busiest.cycles) busiest = sum;
  }
  return busiest;
}

// Takes out the busiest set of pipes, and repeats. Work that could also run on other pipes is
// assumed to run there.
std::vector<PipeWork> pipe_pressure(std::vector<PipeWork> work) {
  std::ranges::sort(work, std::greater(), &PipeWork::cycles);
  std::vector<PipeWork> pressure;
  for (PipeWork busiest; (busiest = busiest_pipes(work)).pipes != 0;) {
    pressure.push_back(busiest);
    for (PipeWork& each : work) each.pipes &= ~busiest.pipes;
    std::erase_if(work, [](const PipeWork& each) { return each.pipes == 0; });
  }
  return pressure;
}

std::string pipes_text(PipeMask pipes) {
  const IssueUnit unit = unit_of(pipes);
  std::vector<std::string> runs;
  for (PipeMask left = pipes >> first_bit(unit); left != 0;) {
    const int first = std::countr_zero(left);
    const int end = first + std::countr_one(left >> first);
    runs.push_back(end == first + 1 ? std::to_string(end) : fmt::format("{}-{}", first + 1, end));
    left = left >> end << end;
  }
  return fmt::format("{}{}", kUnitLetters.at(static_cast<std::size_t>(unit)), fmt::join(runs, ","));
}

std::optional<PipeMask> parse_pipes(std::string_view text) {
  const std::size_t letter = text.empty() ? std::string_view::npos : kUnitLetters.find(text[0]);
  if (letter == std::string_view::npos) return std::nullopt;
  const auto unit = static_cast<IssueUnit>(letter);
  PipeMask pipes = 0;
  for (const std::string_view run : split(text.substr(1), ',')) {
    const std::vector<std::string_view> ends = split(run, '-');
    const std::uint64_t first = parse_unsigned(ends.front()).value_or(0);
    const std::uint64_t last = parse_unsigned(ends.back()).value_or(0);
    if (ends.size() > 2 || first == 0 || last < first || last > most_pipes(unit)) return {};
    for (auto pipe = first; pipe <= last; ++pipe) pipes |= pipe_of(unit, pipe - 1);
  }
  return pipes;
}

}  // namespace m1pmu

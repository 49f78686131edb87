#include "analysis/classes/as_written.h"

#include <algorithm>
#include <cmath>

#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "isa/instruction.h"

namespace m1pmu {

bool runs_as_written(const Located& row) {
  const Measurement& measurement = *row.measurement;
  const std::optional<Rate> retired = rate_of(
      measurement.counts.instructions, row.entry->harness.instructions, measurement.repetitions);
  const auto size = static_cast<double>(measurement.code.size());
  if (size == 0 || (retired && std::abs(retired->value - size) > kWholeTolerance)) return false;

  // Padding repeats one word many times, and decoding is the slow part.
  std::vector<std::uint32_t> words = measurement.code;
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return std::none_of(words.begin(), words.end(), [&](std::uint32_t word) {
    const Instruction in = decode(word);
    // Only the count of instructions shows that an indirect branch went to the next one.
    const bool leaves = in.is_direct_branch() ? in.branch_offset != kInstructionBytes
                                              : in.is_indirect_branch() && !retired;
    return leaves || in.kind == Kind::Unknown || in.operation == Operation::Exception;
  });
}

}  // namespace m1pmu

#include "analysis/classes/as_written.h"

#include <cmath>

#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "isa/instruction.h"

namespace m1pmu {

bool runs_as_written(const Located& row) {
  const Measurement& measurement = *row.measurement;
  const std::optional<Rate> retired = rate_of(
      measurement.counts.instructions, row.entry->harness.instructions, measurement.repetitions);
  const std::vector<std::uint32_t>& code = measurement.code;
  const auto size = static_cast<double>(code.size());
  if (size == 0 || (retired && std::abs(retired->value - size) > kWholeTolerance)) return false;

  const auto words = static_cast<std::int64_t>(code.size());
  Instruction in;
  for (std::int64_t at = 0; at < words; ++at) {
    // Padding repeats one word many times, and decoding is the slow part.
    if (at == 0 || code[at] != code[at - 1]) in = decode(code[at]);
    if (in.kind == Kind::Unknown || in.operation == Operation::Exception) return false;
    const std::int64_t step =
        in.is_direct_branch() ? in.branch_offset / std::int64_t{kInstructionBytes} : 1;
    if (at + step < 0 || at + step > words) return false;
    // If the body has a branch that could skip or repeat instructions, only a count of the retired
    // instructions can show that it did not.
    if ((step != 1 || in.is_indirect_branch()) && !retired) return false;
  }
  return true;
}

}  // namespace m1pmu

#include "sim/machine/features.h"

#include "isa/words.h"

namespace m1pmu {

Availability availability_of(const Instruction& instruction, const Chip& chip) {
  using enum Availability::Status;
  const std::uint32_t word = instruction.word;
  const bool is_m1 = chip.name == "m1";
  const bool before_m4 = is_m1 || chip.name == "m2" || chip.name == "m3";

  if (is_amx(word)) return {NotSimulated, "AMX instructions"};
  if (is_wait_with_timeout(word)) return {NotSimulated, "wfet or wfit"};
  if (is_sme(word)) return {before_m4 ? Undefined : NotSimulated, "SME instructions"};
  if (is_bf16_or_i8mm(word)) return {is_m1 ? Undefined : NotSimulated, "BF16 or I8MM instructions"};
  // M4 has SVE only in streaming mode, and the smstart that enters that mode never runs here.
  if (is_sve(word) || reads_random_number(word)) return {Undefined};
  // The decoder knows every instruction of M1, but later chips have more.
  if (instruction.kind == Kind::Unknown) {
    return {is_m1 ? Undefined : NotSimulated, "this instruction, which it does not know"};
  }
  return {Runs};
}

}  // namespace m1pmu

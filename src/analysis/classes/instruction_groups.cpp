#include "analysis/classes/instruction_groups.h"

#include "analysis/classes/code_class.h"

namespace m1pmu {
namespace {

struct InstructionGroup {
  InstructionGroup(std::string_view name, std::string_view code_class)
      : name(name), holds(parse_code_class(code_class)) {}

  std::string_view name;
  CodeClass holds;
};

const std::vector<InstructionGroup>& instruction_groups() {
  static const std::vector<InstructionGroup> groups = {
      {"integer", "integer"},
      {"vector", "simd lanes | vector !single !pair | vector bits_128"},
      {"float",
       "float_move | float_add | float_compare_lanes | float_reduce | float_multiply | "
       "float_multiply_add | float_divide | float_square_root | float_estimate | float_round | "
       "float_convert | float_compare | float_conditional_compare | float_select | "
       "convert_to_vector | convert_to_integer"},
      {"simd", "simd | vector"},
      {"crypto",
       "aes | aes_mix | sha_schedule | sha_schedule_finish | sha1_hash | sha256_hash | "
       "sha512_hash | polynomial_multiply"},
      {"load", "load"},
      {"store", "store"},
      {"atomic", "atomic | exclusive"},
      {"prefetch", "prefetch"},
      {"memory", "load | store | atomic | prefetch"},
      {"branch", "branch"},
      {"multiply",
       "multiply | multiply_add | vector_multiply | vector_multiply_add | polynomial_multiply | "
       "float_multiply | float_multiply_add"},
      {"divide", "divide | float_divide"},
      {"logic", "logic | vector_logic"},
      {"shift", "shift | bitfield | extract | vector_shift | vector_shift_round"},
      {"permute", "vector_permute | vector_table"},
      {"convert", "float_convert | convert_to_vector | convert_to_integer"},
      {"transfer",
       "move_to_vector | insert_to_vector | convert_to_vector | move_to_integer | "
       "convert_to_integer"},
      {"flags", "sets_flags | uses_flags"},
      {"crc", "crc"},
      {"pauth", "pointer_sign | pointer_authenticate | pointer_strip | authenticates"},
      {"barrier", "barrier"},
      {"system", "system | hint"},
  };
  return groups;
}

}  // namespace

std::vector<std::string_view> instruction_group_names() {
  std::vector<std::string_view> names;
  for (const InstructionGroup& group : instruction_groups()) names.push_back(group.name);
  return names;
}

std::vector<std::string_view> groups_of(const Instruction& instruction) {
  std::vector<std::string_view> names;
  if (instruction.kind == Kind::Unknown) return names;
  for (const InstructionGroup& group : instruction_groups()) {
    if (group.holds(instruction) != 0) names.push_back(group.name);
  }
  return names;
}

}  // namespace m1pmu

#include "analysis/instructions/operand_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "isa/instruction.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

struct PageOperand {
  std::string name;
  Register named;
};

// A page numbers the registers in the order of the text, and then the flags. The second
// instruction of a fused pair adds only the registers that the first does not name.
std::vector<PageOperand> page_operands(std::string_view instruction) {
  std::vector<PageOperand> operands;
  bool first = true;
  for (const NumberedStatement& statement : parse_statements(instruction)) {
    for (const std::string& operand : statement.operands) {
      for (const std::string_view word : identifiers_in(operand)) {
        const std::optional<Register> named = register_named(word);
        if (!named || (!first && std::ranges::count(operands, *named, &PageOperand::named) > 0)) {
          continue;
        }
        operands.push_back({std::string(word), *named});
      }
    }
    first = false;
  }
  operands.push_back({"flags", Register::flags()});
  return operands;
}

}  // namespace

PathNames name_path(const TestPurpose& purpose, std::string_view instruction,
                    std::span<const std::uint32_t> code) {
  if (!purpose.input.name.empty()) return {purpose.input.name, purpose.output.name};
  const std::vector<PageOperand> operands = page_operands(instruction);
  const Instruction first = code.empty() ? Instruction{} : decode(code.front());
  // All that a store writes is its base register, whichever number the page gives to that.
  if (first.kind == Kind::Store && first.memory && first.memory->writes_back() &&
      purpose.input.operand == purpose.output.operand) {
    return {name_of(first.memory->base), name_of(first.memory->base)};
  }
  const auto name = [&](const PathEnd& end, RegisterList Instruction::*role) {
    if (end.operand >= 1 && end.operand <= operands.size()) {
      const PageOperand& operand = operands[end.operand - 1];
      const auto has_role = [&](std::uint32_t word) {
        return (decode(word).*role).contains(operand.named);
      };
      const bool is_in_text = operand.named != Register::flags();
      if (code.empty() ? is_in_text : std::ranges::any_of(code, has_role)) return operand.name;
    }
    return fmt::format("operand {}", end.operand);
  };
  return {name(purpose.input, &Instruction::reads), name(purpose.output, &Instruction::writes)};
}

}  // namespace m1pmu

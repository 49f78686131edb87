#include "snippet/paste/apple_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>

#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kLaneLetters = "bhsdq";

// Apple's syntax has one arrangement, after the mnemonic. Where the operands' arrangements differ,
// it is the destination's, and the others follow from the kind of instruction.
struct Arrangement {
  unsigned lanes;    // 0 for a single element
  std::size_t size;  // an index into kLaneLetters
};

enum class OperandWidths { Same, Long, Wide, Narrow, PairwiseLong, Dot, Table };

std::optional<Arrangement> arrangement_after(std::string_view mnemonic) {
  const std::size_t dot = mnemonic.find('.');
  if (dot == std::string_view::npos || dot < 2 || dot + 1 == mnemonic.size()) return std::nullopt;
  const std::size_t size = kLaneLetters.find(mnemonic.back());
  const std::string_view count = mnemonic.substr(dot + 1, mnemonic.size() - dot - 2);
  const std::optional<std::uint64_t> lanes = count.empty() ? 0 : parse_unsigned(count);
  if (size == std::string_view::npos || !lanes || *lanes > 16) return std::nullopt;
  return Arrangement{static_cast<unsigned>(*lanes), size};
}

OperandWidths operand_widths(std::string_view name) {
  static const std::map<std::string_view, OperandWidths> widths = [] {
    std::map<std::string_view, OperandWidths> all;
    const auto add = [&](OperandWidths kind, std::string_view names) {
      for (const std::string_view each : split_words(names)) all[each] = kind;
    };
    add(OperandWidths::Long,
        "saddl uaddl ssubl usubl smull umull smlal umlal smlsl umlsl sabal uabal sabdl uabdl "
        "sqdmull sqdmlal sqdmlsl pmull sshll ushll shll sxtl uxtl");
    add(OperandWidths::Wide, "saddw uaddw ssubw usubw");
    add(OperandWidths::Narrow,
        "xtn sqxtn uqxtn sqxtun shrn rshrn sqshrn uqshrn sqrshrn uqrshrn sqshrun sqrshrun addhn "
        "subhn raddhn rsubhn bfcvtn");
    add(OperandWidths::PairwiseLong, "saddlp uaddlp sadalp uadalp");
    add(OperandWidths::Dot, "sdot udot usdot sudot smmla ummla usmmla");
    add(OperandWidths::Table, "tbl tbx");
    return all;
  }();
  if (name.ends_with('2')) name.remove_suffix(1);
  const auto found = widths.find(name);
  return found == widths.end() ? OperandWidths::Same : found->second;
}

Arrangement operand_arrangement(std::string_view name, Arrangement given, std::size_t operand) {
  if (operand == 0 || given.lanes == 0) return given;
  // A form such as smull2 names all 128 bits of its narrow operand.
  const unsigned upper = name.ends_with('2') ? 2 : 1;
  const std::size_t half = std::max<std::size_t>(given.size, 1) - 1;
  switch (operand_widths(name)) {
    case OperandWidths::Long:
      return {given.lanes * upper, half};
    case OperandWidths::Wide:
      return operand == 1 ? given : Arrangement{given.lanes * upper, half};
    case OperandWidths::Narrow:
      return {given.lanes / upper, std::min(given.size + 1, kLaneLetters.size() - 1)};
    case OperandWidths::PairwiseLong:
      return {given.lanes * 2, half};
    case OperandWidths::Dot:
      return {given.lanes * 4, 0};
    case OperandWidths::Table:
      return operand == 1 ? Arrangement{16, 0} : given;
    default:
      return given;
  }
}

// Puts the suffix after each vN that has none.
std::string with_arrangement(std::string_view operand, std::string_view suffix) {
  std::string result;
  while (!operand.empty()) {
    const std::string_view name = leading_name(operand);
    const std::string_view token = name.empty() ? operand.substr(0, 1) : name;
    result += token;
    if ((token[0] == 'v' || token[0] == 'V') && parse_unsigned(token.substr(1))) result += suffix;
    operand.remove_prefix(token.size());
  }
  return result;
}

void move_arrangement_to_operands(Statement& statement) {
  const std::optional<Arrangement> given = arrangement_after(statement.mnemonic);
  if (!given) return;
  const std::string name = statement.mnemonic.substr(0, statement.mnemonic.find('.'));
  std::vector<std::string> operands;
  operands.reserve(statement.operands.size());
  for (const std::string& operand : statement.operands) {
    Arrangement own = operand_arrangement(name, *given, operands.size());
    if (operand.ends_with(']')) own.lanes = operand_widths(name) == OperandWidths::Dot ? 4 : 0;
    const std::string lanes = own.lanes == 0 ? "" : std::to_string(own.lanes);
    operands.push_back(
        with_arrangement(operand, fmt::format(".{}{}", lanes, kLaneLetters[own.size])));
  }
  // It has no vector operand, so it is a macro with a dot in its name.
  if (operands == statement.operands) return;
  statement.mnemonic = name;
  statement.operands = std::move(operands);
}

// In `mov d0, v1[1]` only the scalar gives the size of the lane.
void size_moved_lane(Statement& statement) {
  std::vector<std::string>& operands = statement.operands;
  if (statement.mnemonic != "mov" || operands.size() != 2 || !operands[1].ends_with(']')) return;
  operands[1] = with_arrangement(operands[1], "." + operands[0].substr(0, 1));
}

void translate_page_operator(std::string& operand) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kOperators = {
      {{"@GOTPAGEOFF", ":got_lo12:"},
       {"@GOTPAGE", ":got:"},
       {"@PAGEOFF", ":lo12:"},
       {"@PAGE", ""}}};
  for (const auto& [apple, gnu] : kOperators) {
    const std::size_t at = operand.find(apple);
    if (at == std::string::npos) continue;
    operand.erase(at, apple.size());
    const std::size_t before = operand.find_last_of(" \t,#", at == 0 ? 0 : at - 1);
    operand.insert(before == std::string::npos ? 0 : before + 1, gnu);
    return;
  }
}

}  // namespace

bool shows_apple_syntax(const Statement& written) {
  if (written.mnemonic == ".section")
    return written.operands.size() > 1 && written.operands[0] == "__TEXT";
  const auto is_block = [](const std::string& name) { return name.starts_with("LBB"); };
  if (std::any_of(written.labels.begin(), written.labels.end(), is_block)) return true;
  if (written.is_direct_branch()) return is_block(written.operands.back());
  Statement translated = written;
  translate_apple_syntax(translated);
  return translated != written;
}

void translate_apple_syntax(Statement& statement) {
  if (statement.mnemonic.starts_with('.')) return;
  move_arrangement_to_operands(statement);
  size_moved_lane(statement);
  for (std::string& operand : statement.operands) translate_page_operator(operand);
}

}  // namespace m1pmu

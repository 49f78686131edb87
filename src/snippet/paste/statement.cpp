#include "snippet/paste/statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "snippet/source/comments.h"

namespace m1pmu {

std::string PastedStatement::text() const {
  std::string result;
  for (const std::string& label : labels) result += label + ": ";
  return result + fmt::format("{} {}", mnemonic, fmt::join(operands, ", "));
}

bool PastedStatement::is_direct_branch() const {
  static const std::set<std::string_view> conditions = {"eq", "ne", "cs", "hs", "cc", "lo",
                                                        "mi", "pl", "vs", "vc", "hi", "ls",
                                                        "ge", "lt", "gt", "le"};
  static const std::set<std::string_view> others = {"b", "bl", "cbz", "cbnz", "tbz", "tbnz"};
  const std::string_view name = mnemonic;
  return !operands.empty() && (others.contains(name) || name.starts_with("b.") ||
                               (name.starts_with('b') && conditions.contains(name.substr(1))));
}

bool PastedStatement::addresses_label() const {
  if (operands.size() != 2) return false;
  const bool loads = mnemonic == "ldr" || mnemonic == "ldrsw";
  return mnemonic == "adr" || mnemonic == "adrp" || (loads && !leading_name(operands[1]).empty());
}

std::string_view leading_name(std::string_view text) {
  const auto* const end = std::find_if(text.begin(), text.end(), [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '_' && c != '.' && c != '$';
  });
  return text.substr(0, end - text.begin());
}

PastedStatement parse_statement(std::string_view text) {
  PastedStatement statement;
  text = trim(text);
  std::string_view name = leading_name(text);
  for (; !name.empty() && text.substr(name.size()).starts_with(':'); name = leading_name(text)) {
    statement.labels.emplace_back(name);
    text = trim(text.substr(name.size() + 1));
  }
  statement.mnemonic = to_lower(name);
  text = trim(text.substr(name.size()));
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (text[at] != ',' || depth != 0) continue;
    statement.operands.emplace_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  if (!text.empty()) statement.operands.emplace_back(trim(text.substr(start)));
  return statement;
}

std::vector<std::string_view> whole_line_comments(const std::vector<std::string_view>& lines) {
  std::vector<std::string_view> comments(lines.size());
  bool in_block = false;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    std::string_view line = trim(lines[index]);
    const bool block = line.size() >= 4 && line.starts_with("/*") && line.ends_with("*/");
    if (!in_block &&
        (block || line.starts_with('#') || line.starts_with(';') || line.starts_with("//"))) {
      if (block) line.remove_suffix(2);
      comments[index] = trim(line.substr(std::min(line.find_first_not_of("#;/*"), line.size())));
      continue;
    }
    divide_line(line, in_block);
  }
  return comments;
}

std::string join_names(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 16;
  if (names.size() > kMostNamed + 1) {
    names[kMostNamed] = fmt::format("{} more", names.size() - kMostNamed);
    names.resize(kMostNamed + 1);
  }
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string name_lines(const std::vector<int>& lines) {
  const std::set<int> distinct(lines.begin(), lines.end());
  std::vector<std::string> numbers;
  numbers.reserve(distinct.size());
  for (const int line : distinct) numbers.push_back(std::to_string(line));
  return fmt::format("{} {}", distinct.size() == 1 ? "line" : "lines", join_names(numbers));
}

}  // namespace m1pmu

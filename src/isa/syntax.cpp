#include "isa/syntax.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"

namespace m1pmu {
namespace {

// The length of the string or character constant that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
  if (text[0] == '\'') {
    const std::size_t close = text.starts_with("'\\") ? 3 : 2;
    return close < text.size() && text[close] == '\'' ? close + 1 : 1;
  }
  if (text[0] != '"') return 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

// A separator inside a string does not count, and nor does a comma inside brackets.
std::vector<std::string_view> split_outside_strings(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at += token_length(text.substr(at))) {
    if (separator == ',' && (text[at] == '[' || text[at] == '{')) ++depth;
    if (separator == ',' && (text[at] == ']' || text[at] == '}')) --depth;
    if (text[at] != separator || depth != 0) continue;
    pieces.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

std::string_view whole_line_remark(std::string_view line) {
  line = trim(line);
  const bool block = line.size() >= 4 && line.starts_with("/*") && line.ends_with("*/");
  if (!block && !line.starts_with('#') && !line.starts_with(';') && !line.starts_with("//")) {
    return {};
  }
  if (block) line.remove_suffix(2);
  return trim(line.substr(std::min(line.find_first_not_of("#;/*"), line.size())));
}

bool is_identifier_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace

LineParts CommentScanner::divide(std::string_view line) {
  LineParts parts;
  if (!in_block_) parts.remark = whole_line_remark(line);
  if (!in_block_ && language_ == Language::Assembly && trim(line).starts_with('#')) return parts;
  while (!line.empty()) {
    std::size_t length = 1;
    if (line.starts_with(in_block_ ? "*/" : "/*")) {
      in_block_ = !in_block_;
      parts.code += ' ';
      length = 2;
    } else if (!in_block_ && line.starts_with("//")) {
      parts.line_comment = line;
      break;
    } else if (!in_block_) {
      length = token_length(line);
      parts.code += line.substr(0, length);
    }
    line.remove_prefix(length);
  }
  return parts;
}

std::string Statement::text() const {
  std::string result;
  for (const std::string& label : labels) result += label + ": ";
  result += fmt::format("{} {}", mnemonic, fmt::join(operands, ", "));
  return std::string(trim(result));
}

bool Statement::is_instruction() const {
  return !mnemonic.empty() && !mnemonic.starts_with('.') && !is_definition();
}

bool Statement::is_definition() const {
  return !operands.empty() && (operands[0].starts_with('=') || operands[0].starts_with(".req"));
}

bool Statement::is_direct_branch() const {
  static const std::set<std::string_view> conditions = {"eq", "ne", "cs", "hs", "cc", "lo",
                                                        "mi", "pl", "vs", "vc", "hi", "ls",
                                                        "ge", "lt", "gt", "le", "al", "nv"};
  static const std::set<std::string_view> others = {"b", "bl", "cbz", "cbnz", "tbz", "tbnz"};
  const std::string_view name = mnemonic;
  return !operands.empty() && !is_definition() &&
         (others.contains(name) || name.starts_with("b.") || name.starts_with("bc.") ||
          (name.starts_with('b') && conditions.contains(name.substr(1))));
}

bool Statement::addresses_label() const {
  if (operands.size() != 2) return false;
  const bool loads = mnemonic == "ldr" || mnemonic == "ldrsw" || mnemonic == "prfm";
  return mnemonic == "adr" || mnemonic == "adrp" || (loads && !leading_name(operands[1]).empty());
}

std::vector<std::string_view> split_statements(std::string_view code) {
  return split_outside_strings(code, ';');
}

std::vector<std::string> split_operands(std::string_view list) {
  std::vector<std::string> operands;
  if (trim(list).empty()) return operands;
  for (const std::string_view operand : split_outside_strings(list, ','))
    operands.emplace_back(trim(operand));
  return operands;
}

Statement parse_statement(std::string_view text) {
  Statement statement;
  text = trim(text);
  std::string_view name = leading_name(text);
  for (; !name.empty() && text.substr(name.size()).starts_with(':'); name = leading_name(text)) {
    statement.labels.emplace_back(name);
    text = trim(text.substr(name.size() + 1));
  }
  // A macro's body may build a mnemonic from its arguments, as in `ld1\suffix`.
  if (text.substr(name.size()).starts_with('\\')) name = text.substr(0, text.find_first_of(" \t"));
  statement.operands = split_operands(text.substr(name.size()));
  const bool keeps_case = statement.is_definition() || name.find('\\') != name.npos;
  statement.mnemonic = keeps_case ? std::string(name) : to_lower(name);
  return statement;
}

std::vector<NumberedStatement> parse_statements(std::string_view text) {
  std::vector<NumberedStatement> statements;
  CommentScanner scanner;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string code = scanner.divide(line).code;
    for (const std::string_view piece : split_statements(code)) {
      if (!trim(piece).empty()) statements.push_back({parse_statement(piece), number});
    }
  }
  return statements;
}

std::vector<std::string> instruction_texts(std::string_view text, bool with_words) {
  std::vector<std::string> instructions;
  CommentScanner scanner;
  for (const std::string_view line : split(text, '\n')) {
    const std::string code = scanner.divide(line).code;
    for (std::string_view piece : split_statements(code)) {
      const Statement statement = parse_statement(piece);
      for (const std::string& label : statement.labels)
        piece = trim(piece).substr(label.size() + 1);
      const bool is_word =
          with_words && (statement.mnemonic == ".inst" || statement.mnemonic == ".word");
      if (trim(piece).empty() || (statement.mnemonic.starts_with('.') && !is_word)) continue;
      instructions.push_back(fmt::to_string(fmt::join(split_words(piece), " ")));
    }
  }
  return instructions;
}

std::string_view leading_name(std::string_view text) {
  if (text.starts_with('"')) return text.substr(0, token_length(text));
  const auto* const end = std::find_if(text.begin(), text.end(), [](unsigned char c) {
    return !is_identifier_character(c) && c != '.' && c != '$';
  });
  return text.substr(0, end - text.begin());
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* const end = std::find_if_not(at, text.end(), is_identifier_character);
    if (end != at) words.emplace_back(at, end);
    at = std::find_if(end, text.end(), is_identifier_character);
  }
  return words;
}

std::optional<Register> register_named(std::string_view text) {
  const std::string name = to_lower(text.substr(0, text.find('.')));
  if (name == "fp") return Register::x(29);
  if (name == "lr") return Register::x(30);
  if (name.find_first_of("xwbhsdqv") != 0) return std::nullopt;
  const bool integer = name[0] == 'x' || name[0] == 'w';
  const std::optional<std::uint64_t> number = parse_unsigned(name.substr(1));
  if (!number || *number > (integer ? 30 : 31)) return std::nullopt;
  return integer ? Register::x(*number) : Register::v(*number);
}

std::string name_of(Register which) {
  return fmt::format("{}{}", which.file() == RegisterFile::Integer ? 'x' : 'v', which.number());
}

std::string move_constant(unsigned number, std::uint64_t value) {
  if (value <= 0xffff) return fmt::format("mov x{}, #{}", number, value);
  std::string code;
  for (int shift = 0; shift < 64; shift += 16) {
    const std::uint64_t part = value >> shift & 0xffff;
    if (part == 0) continue;
    code += fmt::format("{} x{}, #{:#x}, lsl #{}", code.empty() ? "movz" : "; movk", number, part,
                        shift);
  }
  return code;
}

}  // namespace m1pmu

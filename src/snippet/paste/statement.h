#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// One instruction or directive, with the labels before it.
struct PastedStatement {
  std::vector<std::string> labels;
  std::string mnemonic;  // in lower case; empty after a lone label
  std::vector<std::string> operands;

  std::string text() const;
  // b, bl, b.cond and GCC's bcond, cbz and tbz. The target is the last operand.
  bool is_direct_branch() const;
  // adr, adrp, or a load of a literal. The label is the last operand.
  bool addresses_label() const;

  bool operator==(const PastedStatement&) const = default;
};

// `text` holds no comment and no ';'.
PastedStatement parse_statement(std::string_view text);

// The symbol or number that `text` starts with.
std::string_view leading_name(std::string_view text);

// For each line, the text of the comment that fills it, in any assembler's style. It is empty for
// other lines, and for those that a longer /* */ comment switches off.
std::vector<std::string_view> whole_line_comments(const std::vector<std::string_view>& lines);

// "line 3", "lines 3 and 8", "lines 3, 5 and 8"; a long list is cut short.
std::string name_lines(const std::vector<int>& lines);
// "a", "a and b", "a, b and c"; a long list is cut short.
std::string join_names(std::vector<std::string> names);

}  // namespace m1pmu

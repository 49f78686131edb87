#pragma once

// The text of A64 assembly: its comments and its statements.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/registers.h"

namespace m1pmu {

struct LineParts {
  std::string code;               // each comment is replaced by a space
  std::string_view line_comment;  // from "//" on; empty if there is none
  // The text of a comment that fills the line, in any assembler's style. It is empty for a line
  // that lies within a longer /* */ comment.
  std::string_view remark;
};

// Divides the lines of a file, in order, into code and comments.
class CommentScanner {
 public:
  // A line that starts with '#' is a comment in assembly, and code in C.
  enum class Language { Assembly, C };
  explicit CommentScanner(Language language = Language::Assembly) : language_(language) {}

  LineParts divide(std::string_view line);
  // Whether a "/*" is open after the last line.
  bool in_block() const { return in_block_; }

 private:
  Language language_;
  bool in_block_ = false;
};

// One instruction or directive, with the labels before it.
struct Statement {
  std::vector<std::string> labels;
  std::string mnemonic;  // in lower case, unless it is a symbol's name; empty after a lone label
  std::vector<std::string> operands;

  std::string text() const;
  // An instruction or the use of a macro, as opposed to a directive or a definition.
  bool is_instruction() const;
  // `name = value` or `name .req x0`, whose name is in `mnemonic`.
  bool is_definition() const;
  // b, bl, b.cond and GCC's bcond, cbz and tbz. The target is the last operand.
  bool is_direct_branch() const;
  // adr, adrp, or a load of a literal. The label is the last operand.
  bool addresses_label() const;

  bool operator==(const Statement&) const = default;
};

// Cuts code, which holds no comment, at each ';' outside a string. Empty pieces are kept.
std::vector<std::string_view> split_statements(std::string_view code);
// `text` is one such piece.
Statement parse_statement(std::string_view text);
// Cuts a list at each comma outside strings and brackets. An empty list has no items.
std::vector<std::string> split_operands(std::string_view list);

struct NumberedStatement : Statement {
  int line = 0;
};
// Every statement of a text in the syntax of GNU as, apart from empty ones.
std::vector<NumberedStatement> parse_statements(std::string_view text);

// The text of each instruction, with single spaces and no label. With `with_words`, each `.inst`
// and `.word` is included too.
std::vector<std::string> instruction_texts(std::string_view text, bool with_words = false);

// The symbol or number that `text` starts with. A symbol in quotes keeps them.
std::string_view leading_name(std::string_view text);
// Each run of letters, digits and '_'.
std::vector<std::string_view> identifiers_in(std::string_view text);

// An integer or vector register by any of its names, in any letter case: w5, lr, d3, v3.4s.
std::optional<Register> register_named(std::string_view text);
// "x5" or "v3"
std::string name_of(Register which);

// Instructions, joined by "; ", that give xn a value and set no flag.
std::string move_constant(unsigned number, std::uint64_t value);

}  // namespace m1pmu

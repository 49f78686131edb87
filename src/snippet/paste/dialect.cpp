#include "snippet/paste/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "snippet/paste/apple_syntax.h"
#include "snippet/paste/disassembly.h"
#include "snippet/paste/regions.h"

namespace m1pmu {
namespace {

// Whether the name is a demangled one, as Compiler Explorer and rustc show them: "sum(int const*,
// long)", "core::ops::add".
bool is_demangled(std::string_view name) {
  const std::size_t end = leading_name(name).size();
  const std::string_view rest = name.substr(end);
  return name.find('"') == name.npos &&
         (rest.starts_with("::") || (rest.starts_with('<') && !rest.starts_with("<<")) ||
          (end != 0 && rest.starts_with('(')) || (end != 0 && rest.find("::") != rest.npos) ||
          (end != 0 && rest.starts_with(" for ")));
}

// Puts demangled names in quotes, which makes them valid symbols for GNU as.
std::string with_quoted_names(const std::string& code) {
  const std::string_view text = trim(code);
  if (text.ends_with(':')) {
    const std::string_view label = text.substr(0, text.size() - 1);
    const bool returns_type =
        label.ends_with(')') && code.starts_with(text) && label.find(';') == label.npos;
    return is_demangled(label) || returns_type ? fmt::format("\"{}\":", label) : code;
  }
  const std::string_view mnemonic = leading_name(text);
  std::size_t start = mnemonic == "b" || mnemonic == "bl" ? mnemonic.size() : text.npos;
  if (mnemonic == "adrp") start = text.find(',') + 1;
  for (const std::string_view marker : {":got:", "lo12:"}) {
    if (text.find(marker) != text.npos) start = text.find(marker) + marker.size();
  }
  if (start == text.npos) return code;
  const std::string_view end = text.ends_with(']') && mnemonic.find('r') == 2 ? "]" : "";
  const std::string_view name = trim(text.substr(start, text.size() - start - end.size()));
  const bool is_call = mnemonic == "bl" && name.ends_with(')') && !name.starts_with('(');
  return is_demangled(name) || is_call
             ? fmt::format("{} \"{}\"{}", text.substr(0, start), name, end)
             : code;
}

class DialectReader {
 public:
  DialectReader(std::vector<std::string> lines, TextPlace place, const std::string& file)
      : lines_(std::move(lines)), place_(place), file_(file) {
    CommentScanner scanner;
    for (const std::string& line : lines_) note_signs(scanner.divide(line).code);
  }

  PasteOrigin origin = PasteOrigin::Hand;

  std::string translate() const {
    std::string text;
    CommentScanner scanner;
    for (int number = 0; const std::string& line : lines_) {
      CommentScanner ahead = scanner;
      const std::string code = ahead.divide(line).code;
      const std::string translated = translate_line(code, ++number);
      // A "/*" within a ';' comment does not open a block comment, so the scanner must not see it.
      const bool was_open = scanner.in_block();
      if (translated == code || !semicolon_comments_ || was_open) scanner = ahead;
      text += translated == code ? line
                                 : fmt::format("{}{}{}", was_open ? "*/" : "", translated,
                                               scanner.in_block() ? "/*" : "");
      text += '\n';
    }
    text.pop_back();
    return text;
  }

 private:
  void at_least(PasteOrigin sign) { origin = std::max(origin, sign); }

  // Whether the text is an instruction and not prose. This goes by its shape, without assembling
  // it, since the symbols that it uses may not be known yet.
  bool looks_like_code(std::string_view text) const {
    const Statement statement = parse_statement(text);
    const std::vector<std::string>& operands = statement.operands;
    if (macros_.contains(statement.mnemonic)) return true;
    if (operands.empty())
      return std::ranges::count(split_words("nop ret isb yield"), statement.mnemonic) != 0;
    if (!statement.is_instruction() || !trim(text).starts_with(leading_name(trim(text))))
      return false;
    if (statement.is_direct_branch()) return split_words(operands.back()).size() == 1;
    const std::string_view first = leading_name(operands[0]);
    const bool is_register =
        first == operands[0] && first.size() > 1 &&
        (std::isdigit(first[1]) != 0 || first == "sp" || first.ends_with("zr"));
    const std::vector<std::string_view> last = split_words(operands.back());
    const bool ends_in_prose =
        last.size() > 1 && std::isalpha(last[0][0]) != 0 && std::isalpha(last[1][0]) != 0;
    if (operands.size() == 1)
      return is_register ? statement.mnemonic.starts_with('b')
                         : statement.mnemonic == "dmb" || statement.mnemonic == "dsb";
    return (is_register || operands[0].starts_with('{')) && !ends_in_prose;
  }

  // Whether the text after a ';' cannot be a statement. None starts as "=16" or "%bb.1" do, or sets
  // several names as "size=16 weight=4" does.
  static bool is_surely_comment(std::string_view text) {
    text = trim(text);
    const std::string_view rest = text.substr(leading_name(text).size());
    return (!text.empty() && std::string_view("=%@*-<").find(text[0]) != text.npos) ||
           (rest.starts_with('=') && !rest.starts_with("==") && rest.find('=', 1) != rest.npos);
  }

  void note_signs(const std::string& code) {
    const std::string quoted = with_quoted_names(code);
    if (quoted != code && quoted.starts_with('"')) at_least(PasteOrigin::Compiler);
    const std::vector<std::string_view> pieces = split_statements(quoted);
    const Statement statement = parse_statement(pieces.front());
    if (statement.mnemonic == ".macro" && !statement.operands.empty()) {
      macros_.insert(to_lower(leading_name(statement.operands[0])));
    }
    const bool starts_with_prose = pieces.size() > 1 && trim(pieces[0]).empty() &&
                                   macros_.empty() && parse_statement(pieces[1]).is_instruction() &&
                                   !looks_like_code(pieces[1]) && place_ == TextPlace::File;
    apple_ = apple_ || shows_apple_syntax(statement);
    semicolon_comments_ = semicolon_comments_ || apple_ || starts_with_prose ||
                          std::any_of(pieces.begin() + 1, pieces.end(), is_surely_comment);
    if (apple_ || statement.mnemonic == ".loc" || statement.mnemonic.starts_with(".cfi_"))
      at_least(PasteOrigin::Tool);
    for (const std::string_view piece : pieces) {
      const Statement one = parse_statement(piece);
      const bool names_label = one.is_direct_branch() || one.addresses_label();
      if (std::ranges::any_of(one.labels, is_compilers_label) ||
          (names_label && is_compilers_label(one.operands.back())))
        at_least(PasteOrigin::Compiler);
    }
  }

  // Whether the ';' between `before` and `after` starts a comment, as it does for Apple's
  // assembler. For GNU's it starts a new statement.
  bool starts_comment(std::string_view before, std::string_view after, int number) const {
    if (is_surely_comment(after) || trim(before).empty()) return true;
    const bool after_gap =
        before.ends_with('\t') || before.ends_with("  ") || before.ends_with(':');
    if (place_ == TextPlace::CommandLine) return after_gap;
    if (!after_gap && !before.ends_with(' ')) return false;
    if (!looks_like_code(after)) return true;
    throw Error(ErrorKind::Syntax,
                fmt::format("{} is a comment to Apple's assembler and an instruction to GNU's, and "
                            "this file has signs of both; give it a line of its own, or write '//'",
                            quote(";" + std::string(after))),
                file_, number);
  }

  std::string translate_line(const std::string& code, int number) const {
    const std::string quoted = origin >= PasteOrigin::Compiler ? with_quoted_names(code) : code;
    std::vector<std::string_view> pieces = split_statements(quoted);
    bool changed = false;
    for (std::size_t index = 1; semicolon_comments_ && index < pieces.size(); ++index) {
      if (!starts_comment(pieces[index - 1], pieces[index], number)) continue;
      pieces.resize(index);
      changed = true;
    }
    std::string text;
    for (const std::string_view piece : pieces) {
      const Statement written = parse_statement(piece);
      Statement statement = written;
      if (apple_) translate_apple_syntax(statement);
      changed = changed || statement != written;
      text += (text.empty() ? "" : "; ") + statement.text();
    }
    return changed ? text : quoted;
  }

  std::vector<std::string> lines_;
  TextPlace place_;
  const std::string& file_;
  std::set<std::string> macros_;
  bool apple_ = false;
  bool semicolon_comments_ = false;
};

}  // namespace

bool is_compilers_label(std::string_view name) {
  if (name.starts_with("G_M")) return name.find("_IG") != name.npos;
  if (!name.starts_with(".L") && !name.starts_with("LBB") && !name.starts_with("lCPI"))
    return false;
  const std::size_t digit = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
  return digit != name.npos && std::isdigit(static_cast<unsigned char>(name[digit])) != 0;
}

GnuAssembly to_gnu_assembly(std::string_view text, TextPlace place, const std::string& file) {
  GnuAssembly result;
  const std::vector<std::string_view> written = split(text, '\n');
  std::vector<std::string> lines(written.begin(), written.end());
  if (has_region_marker(text) || text.find("LLVM-EXEGESIS-") != text.npos)
    result.origin = PasteOrigin::Tool;
  if (place != TextPlace::FileOfFunctions && read_disassembly(lines, result.warnings))
    result.origin = PasteOrigin::Foreign;
  const DialectReader reader(std::move(lines), place, file);
  result.origin = std::max(result.origin, reader.origin);
  result.text = reader.translate();
  return result;
}

}  // namespace m1pmu

#include "snippet/paste/pasted_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "snippet/harness/workload.h"
#include "snippet/paste/apple_syntax.h"
#include "snippet/paste/disassembly.h"
#include "snippet/paste/exegesis.h"
#include "snippet/paste/regions.h"
#include "snippet/paste/statement.h"
#include "snippet/source/comments.h"
#include "snippet/source/inline_code.h"

namespace m1pmu {
namespace {

// What a ';' does. Apple's assembler starts a comment with it, and GNU's a new statement.
enum class Semicolon { Separates, CommentsAfterSpace, CommentsAfterGap };

struct PastedLine {
  SourceLine* source;
  std::vector<PastedStatement> statements;
  std::string comment;  // with what opens it
  bool changed = false;
};

bool semicolon_starts_comment(std::string_view before, std::string_view after, Semicolon rule) {
  // Apple's tools give a constant's value in this way, and no statement starts so.
  if (trim(after).starts_with('=')) return true;
  if (rule == Semicolon::Separates) return false;
  if (trim(before).empty() || before.ends_with('\t') || before.ends_with(':')) return true;
  return before.ends_with(rule == Semicolon::CommentsAfterSpace ? " " : "  ");
}

// Lines that start inside a /* */ comment, or hold a string, are left as they are.
std::vector<PastedLine> divide_section(Section& section, Semicolon rule) {
  std::vector<PastedLine> lines;
  bool in_block = false;
  for (SourceLine& source : section) {
    const std::string_view text = source.text;
    if (!in_block && trim(text).starts_with('#')) continue;
    std::size_t end = divide_line(text, in_block).first_comment;
    PastedLine line{&source, {}, std::string(text.substr(end))};
    for (std::size_t start = 0; start < end;) {
      const std::size_t stop = std::min(text.find(';', start), end);
      line.statements.push_back(parse_statement(text.substr(start, stop - start)));
      if (stop < end &&
          semicolon_starts_comment(text.substr(0, stop), text.substr(stop + 1), rule)) {
        line.comment = "";
        line.changed = true;
        in_block = false;  // a "/*" after the semicolon is part of that comment
        end = stop;
      }
      start = stop + 1;
    }
    const bool has_string = text.substr(0, end).find('"') != text.npos;
    if (!has_string || line.statements.size() == 1) lines.push_back(std::move(line));
  }
  return lines;
}

bool is_in_apple_syntax(Section& section) {
  const std::vector<PastedLine> lines = divide_section(section, Semicolon::Separates);
  return std::any_of(lines.begin(), lines.end(), [](const PastedLine& line) {
    const std::string_view text = line.source->text;
    return shows_apple_syntax(text.substr(0, text.size() - line.comment.size()));
  });
}

// On a command line, "a ; b" is two instructions in either syntax.
Semicolon semicolon_rule(bool apple, bool on_command_line) {
  if (!apple) return Semicolon::Separates;
  return on_command_line ? Semicolon::CommentsAfterGap : Semicolon::CommentsAfterSpace;
}

// .L3, .LBB0_2, .LC0, and on Apple's systems LBB0_2 and lCPI0_0.
bool is_compilers_label(std::string_view name) {
  if (!name.starts_with(".L") && !name.starts_with("LBB") && !name.starts_with("lCPI"))
    return false;
  const std::size_t digit = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
  return digit != name.npos && std::isdigit(static_cast<unsigned char>(name[digit])) != 0;
}

bool describes_code_only(const PastedStatement& statement) {
  static const std::set<std::string_view> names = {
      ".loc",     ".file",        ".size",          ".loh",
      ".addrsig", ".addrsig_sym", ".build_version", ".subsections_via_symbols"};
  return statement.mnemonic.starts_with(".cfi_") || names.contains(statement.mnemonic) ||
         (statement.mnemonic == ".section" && statement.operands.size() > 1 &&
          statement.operands[1] == "__text");
}

void clean_statements(PastedLine& line, Paste& paste) {
  for (PastedStatement& statement : line.statements) {
    const PastedStatement written = statement;
    if (describes_code_only(statement)) statement = {statement.labels};
    translate_apple_syntax(statement);
    line.changed = line.changed || statement != written;
    paste.compiled =
        paste.compiled ||
        std::any_of(statement.labels.begin(), statement.labels.end(), is_compilers_label) ||
        ((statement.is_direct_branch() || statement.addresses_label()) &&
         is_compilers_label(statement.operands.back()));
  }
}

// Whether the code starts with a label and ends with a branch to it.
bool is_bare_loop(const std::vector<PastedLine>& lines) {
  const PastedStatement* first = nullptr;
  const PastedStatement* last = nullptr;
  for (const PastedLine& line : lines) {
    for (const PastedStatement& statement : line.statements) {
      const bool instruction = !statement.mnemonic.empty() && !statement.mnemonic.starts_with('.');
      if (first == nullptr && (instruction || !statement.labels.empty())) first = &statement;
      if (instruction) last = &statement;
    }
  }
  if (last == nullptr || first->labels.empty() || !last->is_direct_branch()) return false;
  return last->operands.back() == first->labels[0] ||
         last->operands.back() == first->labels[0] + "b";
}

// Stands in for the labels and constants that the file names but does not define.
class MissingSymbols {
 public:
  explicit MissingSymbols(const Snippet& snippet) {
    std::string_view previous;
    for (std::string_view text = snippet.text; !text.empty();) {
      const std::string_view name = leading_name(text);
      text.remove_prefix(std::max<std::size_t>(name.size(), 1));
      if (name.empty()) continue;
      // These can define symbols that do not stand in the text.
      if (name == ".macro" || name == ".include" || name.starts_with(".irp")) complete_ = false;
      const std::string_view next =
          text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
      if (next.starts_with(':') || next.starts_with('=') || previous == ".set" ||
          previous.starts_with(".eq") || previous.ends_with("comm")) {
        defined_.insert(name);
      }
      previous = name;
    }
  }

  void replace_in(PastedLine& line) {
    for (PastedStatement& statement : line.statements) {
      const PastedStatement written = statement;
      if (complete_ && !statement.operands.empty()) replace_in(statement);
      if (statement == written) continue;
      line.changed = replaced_ = true;
      if (!statement.is_direct_branch()) data_lines_.push_back(line.source->number);
      if (!line.comment.starts_with("/*")) line.comment = "// " + written.operands.back();
    }
  }

  void report(Paste& paste) const {
    paste.foreign = paste.foreign || replaced_;
    if (data_lines_.empty()) return;
    paste.assumptions.push_back(
        fmt::format("the data named on {} was not pasted, and is zeros", name_lines(data_lines_)));
  }

 private:
  bool is_missing(std::string_view expression) const {
    const std::string_view name = leading_name(expression);
    return !name.empty() && name != "." && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           !defined_.contains(name);
  }

  void replace_in(PastedStatement& statement) {
    std::string& operand = statement.operands.back();
    const std::string_view target = std::string_view(operand).substr(
        operand.starts_with(":got:") ? std::string_view(":got:").size() : 0);
    if (statement.is_direct_branch()) {
      if (is_missing(target)) operand = ".";
    } else if (!statement.addresses_label()) {
      replace_page_offset(operand);
    } else if (is_missing(target) && statement.mnemonic.starts_with("ldr")) {
      operand = "=0";
    } else if (is_missing(target)) {
      // The memory is out of adrp's reach, but one mov can hold its address.
      statement.mnemonic = "mov";
      operand = fmt::format("#{:#x}", layout::kMemory);
    }
  }

  // Each symbol gets a cache line of its own, so that a store to one does not change another.
  void replace_page_offset(std::string& operand) {
    constexpr std::size_t kLine = 64;
    constexpr std::size_t kLines = 64;
    const std::size_t end = operand.find("lo12:");
    const std::size_t begin = end == operand.npos ? end : operand.rfind(':', end);
    if (begin == operand.npos) return;
    const std::size_t at = std::min(operand.find_first_not_of("( ", end + 5), operand.size());
    if (!is_missing(std::string_view(operand).substr(at))) return;
    const std::size_t stop = std::min(operand.find(']', at), operand.size());
    const std::size_t place =
        places_.emplace(operand.substr(at, stop - at), places_.size()).first->second;
    operand.replace(begin, stop - begin, std::to_string(place % kLines * kLine));
  }

  std::set<std::string_view> defined_;
  bool complete_ = true;
  std::map<std::string, std::size_t> places_;
  std::vector<int> data_lines_;
  bool replaced_ = false;
};

void write_back(const std::vector<PastedLine>& lines) {
  for (const PastedLine& line : lines) {
    if (!line.changed) continue;
    std::string text;
    for (const PastedStatement& statement : line.statements) {
      text += fmt::format("{}{}", text.empty() ? "" : "; ", statement.text());
    }
    line.source->text = fmt::format("{} {}", text, line.comment);
  }
}

}  // namespace

void accept_pasted_text(Snippet& snippet) {
  Paste& paste = snippet.paste;
  std::vector<Section*> bodies = {&snippet.real.body};
  std::vector<Section*> sections = {&snippet.preamble, &snippet.setup, &snippet.real.setup,
                                    &snippet.support};
  if (snippet.fake) {
    bodies.push_back(&snippet.fake->body);
    sections.push_back(&snippet.fake->setup);
  }
  paste.marked = has_region_marker(snippet.text);
  apply_exegesis_annotations(snippet);
  for (Section* body : bodies) read_disassembly(*body, paste);
  sections.insert(sections.end(), bodies.begin(), bodies.end());

  const bool apple = std::any_of(sections.begin(), sections.end(),
                                 [](Section* section) { return is_in_apple_syntax(*section); });
  const Semicolon rule = semicolon_rule(apple, snippet.file == kInlineCode);
  paste.compiled = apple;

  MissingSymbols missing(snippet);
  for (Section* section : sections) {
    std::vector<PastedLine> lines = divide_section(*section, rule);
    for (PastedLine& line : lines) clean_statements(line, paste);
    // In code written by hand, an undefined label is more likely a slip.
    if (std::count(bodies.begin(), bodies.end(), section) != 0 &&
        (paste.compiled || paste.marked || paste.foreign || is_bare_loop(lines))) {
      for (PastedLine& line : lines) missing.replace_in(line);
    }
    write_back(lines);
  }
  missing.report(paste);
}

Section as_gnu_assembly(std::string_view text, bool on_command_line) {
  Section section;
  for (const std::string_view line : split(text, '\n')) {
    section.push_back({static_cast<int>(section.size()) + 1, std::string(line)});
  }
  Paste paste;
  read_disassembly(section, paste);
  std::vector<PastedLine> lines =
      divide_section(section, semicolon_rule(is_in_apple_syntax(section), on_command_line));
  for (PastedLine& line : lines) clean_statements(line, paste);
  write_back(lines);
  return section;
}

}  // namespace m1pmu

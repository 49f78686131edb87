#include "snippet/functions/macos_assembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// Mach-O puts "_" before each name of C, and marks private labels with "L" or "l".
std::string with_elf_names(std::string_view text, const std::set<std::string>& labels) {
  std::string renamed;
  while (!text.empty()) {
    const std::string name(leading_name(text));
    const bool is_private =
        (name.starts_with('L') || name.starts_with('l')) && labels.contains(name);
    if (name.empty()) renamed += text.front();
    if (is_private) renamed += ".L";
    renamed += name.substr(name.starts_with('_') ? 1 : 0);
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
  }
  return renamed;
}

// The ELF directive for a Mach-O .section, whose `operands` start with the segment and the section.
std::string elf_section(const std::vector<std::string>& operands) {
  const std::string& section = operands[1];
  if (std::count(operands.begin(), operands.end(), "pure_instructions") != 0) return ".text";
  if (section == "__text") return ".text";
  if (section == "__mod_init_func") return ".section .init_array, \"aw\"";
  if (operands[0] == "__TEXT") return ".section .rodata";
  return operands[0].starts_with("__DATA") ? ".data" : ".section .unloaded, \"\"";
}

std::string elf_statement(Statement statement, const std::set<std::string>& labels) {
  static const std::vector<std::string_view> dropped = split_words(
      ".build_version .macosx_version_min .subsections_via_symbols .loh .data_region "
      ".end_data_region .private_extern .weak_definition .no_dead_strip .alt_entry "
      ".weak_def_can_be_hidden .file .loc .cfi_personality .cfi_lsda");
  std::vector<std::string>& operands = statement.operands;
  if (statement.mnemonic == ".section" && operands.size() >= 2) return elf_section(operands);
  if (std::ranges::count(dropped, statement.mnemonic) != 0) statement = {statement.labels};
  for (std::string& label : statement.labels) label = with_elf_names(label, labels);
  for (std::string& operand : operands) operand = with_elf_names(operand, labels);
  // The operands of both directives end in a name, a size, and the base 2 logarithm of an
  // alignment.
  if ((statement.mnemonic == ".zerofill" && operands.size() == 5) ||
      (statement.mnemonic == ".comm" && operands.size() == 3)) {
    const auto last = operands.end();
    return fmt::format(".pushsection .bss; .p2align {}; {}: .skip {}; .popsection", last[-1],
                       last[-3], last[-2]);
  }
  return statement.text();
}

}  // namespace

bool is_macos_assembly(std::string_view text) {
  return text.find("__TEXT,__text") != std::string_view::npos;
}

std::string translate_macos_assembly(std::string_view text) {
  const std::vector<NumberedStatement> statements = parse_statements(text);
  std::set<std::string> labels;
  for (const Statement& statement : statements) {
    labels.insert(statement.labels.begin(), statement.labels.end());
    if (statement.mnemonic == ".zerofill" && statement.operands.size() > 2) {
      labels.insert(statement.operands[2]);
    }
  }
  std::string translated;
  for (int line = 1; const NumberedStatement& statement : statements) {
    translated.append(statement.line - std::exchange(line, statement.line), '\n');
    translated += elf_statement(statement, labels) + ';';
  }
  return translated + '\n';
}

}  // namespace m1pmu

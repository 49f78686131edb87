#include "snippet/input/file_kind.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/functions/entry_registers.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/paste/regions.h"

namespace m1pmu {
namespace {

// Collects the features that distinguish a file of functions, compiled or written by hand, from a
// snippet.
class AssemblyOutline {
 public:
  explicit AssemblyOutline(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      const std::string directive = directive_on(line);
      has_sections_ |= directive == "real" || directive == "both" || directive == "on-fault";
    }
    for (const Statement& statement : parse_statements(text)) note_statement(statement);
  }

  // Whether it has a compiler's loop but no .type or .globl. That is how a paste from Compiler
  // Explorer looks, since it hides directives, and then the user probably means the loop.
  bool is_undeclared_loop() const { return loops_ && typed_.empty() && global_.empty(); }

  // Whether the code starts at a function's label and returns. Run as a snippet, it would return to
  // a bad address. A snippet may start with a label too, but then it loops to that label or calls a
  // routine of its own.
  bool starts_with_function() const {
    if (has_sections_) return false;
    return std::any_of(first_labels_.begin(), first_labels_.end(), [&](const std::string& label) {
      if (typed_.contains(label)) return returns_ || (branches_ && ends_procedure_);
      const bool local = label.starts_with(".L") || is_compilers_label(label) ||
                         std::isdigit(static_cast<unsigned char>(label.front())) != 0;
      if (global_.contains(label)) return returns_ && !(calls_ && starts_with_branch_);
      return returns_ && !local && !calls_ && !targets_.contains(label);
    });
  }

 private:
  void note_statement(const Statement& statement) {
    const std::string& name = statement.mnemonic;
    const std::vector<std::string>& operands = statement.operands;
    if (!has_code_)
      first_labels_.insert(first_labels_.end(), statement.labels.begin(), statement.labels.end());
    labels_.insert(statement.labels.begin(), statement.labels.end());
    if (name == ".type" && !operands.empty() && operands.back().ends_with("function"))
      typed_.emplace(leading_name(operands[0]));
    if (name == ".globl" || name == ".global") global_.insert(operands.begin(), operands.end());
    ends_procedure_ |= name == ".cfi_endproc";
    if (!statement.is_instruction()) return;
    if (!has_code_) starts_with_branch_ = name == "b" || name == "bl";
    has_code_ = true;
    returns_ |= name.starts_with("ret");
    branches_ |= name == "b" || name == "br";
    calls_ |= name == "bl" || name == "blr";
    if (operands.empty()) return;
    targets_.insert(operands.back());
    loops_ |= statement.is_direct_branch() && is_compilers_label(operands.back()) &&
              labels_.contains(operands.back());
  }

  std::vector<std::string> first_labels_;  // those before the first instruction
  std::set<std::string> typed_;            // declared to be functions
  std::set<std::string> global_;
  std::set<std::string> labels_;
  std::set<std::string> targets_;  // the last operand of each instruction
  bool has_sections_ = false;
  bool has_code_ = false;
  bool starts_with_branch_ = false;
  bool returns_ = false;
  bool branches_ = false;
  bool calls_ = false;
  bool loops_ = false;
  bool ends_procedure_ = false;
};

bool needs_arguments(const SnippetText& source) try {
  const BuiltObject built = FunctionFile(source, Language::Assembly).build({});
  const EntryRegisters reads(built.elf, choose_function(built.elf, "", source.file));
  constexpr EntryRegisters::Set kArguments = 0xff'0000'00ff;
  return (reads.surely & kArguments).any();
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Assembly) throw;
  return true;  // it does not assemble, so it is probably a pasted excerpt
}

}  // namespace

Language language_of(const SnippetText& source) {
  if (source.object) return Language::Object;
  const std::string extension = to_lower(std::filesystem::path(source.file).extension().string());
  if (extension == ".c") return Language::C;
  const bool cpp =
      extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".c++";
  return cpp ? Language::Cpp : Language::Assembly;
}

bool starts_with_function(const SnippetText& source, PasteOrigin origin) {
  // A quick test first, so that most snippets need not be parsed.
  const bool may_return = to_lower(source.text).find("ret") != std::string::npos ||
                          source.text.find(".cfi_endproc") != std::string::npos;
  if (!may_return || origin == PasteOrigin::Foreign || has_region_marker(source.text)) return false;
  const AssemblyOutline outline(source.text);
  return outline.starts_with_function() &&
         !(outline.is_undeclared_loop() && needs_arguments(source));
}

}  // namespace m1pmu

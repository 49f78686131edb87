#include "snippet/functions/file_kind.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "snippet/paste/disassembly.h"
#include "snippet/paste/regions.h"

namespace m1pmu {
namespace {

// What tells a compiler's whole output, or a function written by hand, from a snippet.
class AssemblyOutline {
 public:
  explicit AssemblyOutline(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      const std::string_view code = trim(line);
      if (code.starts_with("//")) note_comment(trim(code.substr(2)));
      if (code.starts_with('#')) continue;
      for (const std::string_view statement : split(code.substr(0, code.find("//")), ';')) {
        note_statement(statement);
      }
    }
  }

  // Run from its top as a snippet, such a file would return to nowhere. A snippet may start with a
  // label too, and then it loops to that label or calls a routine of its own.
  bool starts_with_function() const {
    if (has_sections_) return false;
    return std::any_of(first_labels_.begin(), first_labels_.end(), [&](const std::string& label) {
      if (typed_.contains(label)) return returns_ || (branches_ && ends_procedure_);
      const bool local = label.starts_with(".L") || label.starts_with("LBB") ||
                         std::isdigit(static_cast<unsigned char>(label.front())) != 0;
      if (global_.contains(label)) return returns_ && !(calls_ && starts_with_branch_);
      return returns_ && !local && !calls_ && !targets_.contains(label);
    });
  }

 private:
  void note_comment(std::string_view comment) {
    if (!comment.starts_with('@')) return;
    const std::string directive = to_lower(trim(comment.substr(1)));
    has_sections_ |= directive.starts_with("real") || directive.starts_with("both");
  }

  void note_statement(std::string_view statement) {
    std::string spaced(statement);
    std::replace(spaced.begin(), spaced.end(), ',', ' ');
    std::vector<std::string_view> words = split_words(spaced);
    const auto first = std::find_if(words.begin(), words.end(), [](std::string_view word) {
      return word.size() < 2 || !word.ends_with(':');
    });
    for (auto label = words.begin(); label != first && !has_code_; ++label) {
      first_labels_.emplace_back(label->substr(0, label->size() - 1));
    }
    words.erase(words.begin(), first);
    if (words.empty()) return;
    const std::string name = to_lower(words.front());
    if (name == ".type" && words.size() > 2 && words[2].ends_with("function")) {
      typed_.emplace(words[1]);
    }
    if ((name == ".globl" || name == ".global") && words.size() > 1) global_.emplace(words[1]);
    ends_procedure_ |= name == ".cfi_endproc";
    if (name.front() < 'a' || name.front() > 'z') return;
    if (!has_code_) starts_with_branch_ = name == "b" || name == "bl";
    has_code_ = true;
    returns_ |= name.starts_with("ret");
    branches_ |= name == "b" || name == "br";
    calls_ |= name == "bl" || name == "blr";
    targets_.emplace(words.back());
  }

  std::vector<std::string> first_labels_;  // those before the first instruction
  std::set<std::string> typed_;            // declared to be functions
  std::set<std::string> global_;
  std::set<std::string> targets_;  // the last operand of each instruction
  bool has_sections_ = false;
  bool has_code_ = false;
  bool starts_with_branch_ = false;
  bool returns_ = false;
  bool branches_ = false;
  bool calls_ = false;
  bool ends_procedure_ = false;
};

}  // namespace

Language language_of(const SnippetText& source) {
  if (source.object) return Language::Object;
  const std::string extension = to_lower(std::filesystem::path(source.file).extension().string());
  if (extension == ".c") return Language::C;
  const bool cpp =
      extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".c++";
  return cpp ? Language::Cpp : Language::Assembly;
}

bool holds_functions(const SnippetText& source) {
  const CodeOptions& options = source.options;
  if (language_of(source) != Language::Assembly || options.function || options.arguments) {
    return true;
  }
  if (has_region_marker(source.text)) return false;
  // Most snippets are spared the outline.
  const bool may_return = to_lower(source.text).find("ret") != std::string::npos ||
                          source.text.find(".cfi_endproc") != std::string::npos;
  return may_return && AssemblyOutline(source.text).starts_with_function() &&
         !is_disassembly(split(source.text, '\n'));
}

}  // namespace m1pmu

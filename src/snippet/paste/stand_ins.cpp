#include "snippet/paste/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

bool describes_code_only(const Statement& statement) {
  static const std::vector<std::string_view> names = split_words(
      ".loc .file .size .loh .addrsig .addrsig_sym .build_version .subsections_via_symbols .ident");
  return statement.mnemonic.starts_with(".cfi_") || statement.mnemonic.starts_with(".aeabi_") ||
         std::ranges::count(names, statement.mnemonic) != 0;
}

// Moves a compiler's constant pools from the body to the support code. They are recognised by their
// labels, so the .section directives are dropped.
void sort_out_compilers_output(Section& body, Section& support) {
  const auto is_pool = [](const std::string& label) {
    return label.starts_with(".LCPI") || label.starts_with("lCPI") ||
           (label.starts_with(".LC") && std::isdigit(label[3]) != 0);
  };
  bool in_pool = false;
  std::erase_if(body, [&](const SourceLine& line) {
    const Statement statement = parse_statement(line.text);
    if (statement.mnemonic == ".section") return true;
    if (statement.is_instruction() || !statement.labels.empty())
      in_pool = std::ranges::any_of(statement.labels, is_pool);
    if (in_pool && !statement.labels.empty()) support.push_back({line.number, ".balign 16"});
    if (in_pool) support.push_back(line);
    return in_pool;
  });
}

// Whether the code starts with a label and ends with a branch to it, with no label after that.
bool is_bare_loop(const Section& body) {
  if (body.empty()) return false;
  const auto starts_code = [](const SourceLine& line) {
    return parse_statement(line.text).is_instruction() ||
           !parse_statement(line.text).labels.empty();
  };
  const auto start = std::ranges::find_if(body, starts_code);
  const Statement last = parse_statement(body.back().text);
  if (start == body.end() || !last.is_direct_branch()) return false;
  const std::vector<std::string> labels = parse_statement(start->text).labels;
  return !labels.empty() &&
         (last.operands.back() == labels[0] || last.operands.back() == labels[0] + "b");
}

class MissingNames {
 public:
  explicit MissingNames(Snippet& snippet) {
    std::set<std::string_view> used;
    std::vector<Statement> statements;
    for (const Section* section : snippet.sections()) {
      for (const SourceLine& line : one_statement_a_line(*section))
        statements.push_back(parse_statement(line.text));
    }
    for (const Statement& statement : statements) {
      const std::string& word = statement.mnemonic;
      // These can define symbols that do not appear in the text, so no name is surely missing.
      if (word == ".macro" || word == ".include" || word.starts_with(".irp")) complete = false;
      defined_.insert(statement.labels.begin(), statement.labels.end());
      if (statement.is_definition()) defined_.insert(word);
      if (statement.operands.empty()) continue;
      if (word == ".set" || word.starts_with(".eq") || word.ends_with("comm"))
        defined_.insert(statement.operands[0]);
      used.insert(leading_name(statement.operands.back()));
    }
    for (const Statement& statement : statements) {
      for (const std::string& label : statement.labels) {
        if (!used.contains(label) && std::isdigit(label[0]) == 0 && !is_compilers_label(label))
          unused_labels.push_back(label);
      }
    }
  }

  bool complete = true;
  std::vector<std::string> unused_labels;
  std::vector<int> data_lines;
  bool replaced = false;

  void replace_in(SourceLine& line) {
    const Statement written = parse_statement(line.text);
    Statement statement = written;
    if (statement.is_instruction() && !statement.operands.empty()) replace_in(statement);
    if (statement == written) return;
    replaced = true;
    line.text = statement.text();
    if (!statement.is_direct_branch()) data_lines.push_back(line.number);
  }

 private:
  // Whether the name is undefined because its definition was not pasted. A name that is nearly that
  // of an unused label is taken for a typo instead.
  bool is_missing(std::string_view expression) const {
    const std::string name(leading_name(trim(expression)));
    if (name.empty() || name == "." || std::isdigit(name[0]) != 0 || defined_.contains(name))
      return false;
    const auto is_like = [&](const std::string& label) {
      return label.size() <= name.size() + 2 && name.size() > 3;
    };
    return is_compilers_label(name) || name.starts_with("at_") ||
           std::ranges::none_of(nearest(name, unused_labels), is_like);
  }

  void replace_in(Statement& statement) {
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
      // The memory is too far away for `adrp`, but its address fits in one `mov`.
      statement.mnemonic = "mov";
      operand = fmt::format("#{:#x}", layout::kMemory);
    }
  }

  // Replaces the :lo12: offset of a missing symbol with a number. Each symbol gets a cache line of
  // its own, so that a store to one does not change another.
  void replace_page_offset(std::string& operand) {
    constexpr std::size_t kLine = 64;
    constexpr std::size_t kLines = 64;
    const std::size_t end = operand.find("lo12:");
    const std::size_t begin = end == operand.npos ? end : operand.rfind(':', end);
    if (begin == operand.npos) return;
    const std::size_t at = std::min(operand.find_first_not_of("( ", end + 5), operand.size());
    if (!is_missing(std::string_view(operand).substr(at))) return;
    const std::size_t stop = operand.size() - (operand.starts_with('[') ? 1 : 0);
    const std::size_t place =
        places_.emplace(operand.substr(at, stop - at), places_.size()).first->second;
    operand.replace(begin, stop - begin, std::to_string(place % kLines * kLine));
  }

  std::set<std::string> defined_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace

PasteOrigin complete_paste(Snippet& snippet, PasteOrigin origin) {
  MissingNames missing(snippet);
  std::vector<Section*> bodies = {&snippet.real.body};
  if (snippet.fake) bodies.push_back(&snippet.fake->body);
  for (Section* body : bodies) {
    Section statements = one_statement_a_line(*body);
    // In hand-written code an undefined name is probably a typo, and is left alone. The exception
    // is a bare loop, which may have been cut out of a longer text.
    if (origin == PasteOrigin::Hand &&
        (!is_bare_loop(statements) || !missing.unused_labels.empty()))
      continue;
    for (SourceLine& line : statements) {
      const Statement statement = parse_statement(line.text);
      if (describes_code_only(statement)) line.text = Statement{statement.labels}.text();
      if (missing.complete) missing.replace_in(line);
    }
    if (origin >= PasteOrigin::Compiler) sort_out_compilers_output(statements, snippet.support);
    if (origin != PasteOrigin::Hand || missing.replaced) *body = std::move(statements);
  }
  if (!missing.data_lines.empty()) {
    snippet.notes.assumptions.push_back(fmt::format(
        "the data named on {} was not pasted, and is zeros", name_lines(missing.data_lines)));
  }
  return missing.replaced ? PasteOrigin::Foreign : origin;
}

}  // namespace m1pmu

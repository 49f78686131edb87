#include "snippet/functions/function_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/functions/macos_assembly.h"
#include "snippet/source/settings.h"
#include "snippet/toolchain/compiler.h"

namespace m1pmu {
namespace {

// Extracts a file's `//@` directives. Every other line becomes empty, so line numbers are kept.
class DirectiveFilter {
 public:
  explicit DirectiveFilter(const SnippetText& source) : file_(source.file) {
    CommentScanner scanner(CommentScanner::Language::C);
    for (const std::string_view line : split(source.text, '\n')) {
      ++line_;
      const LineParts parts = scanner.divide(line);
      if (trim(parts.code).starts_with('#')) note_condition(trim(trim(parts.code).substr(1)));
      if (!parts.line_comment.empty()) note_comment(parts.code, parts.line_comment);
      // Only the code is checked, because Clang's comments on debugging data may hold any byte.
      if (parts.code.find('\0') != std::string::npos) {
        fail(
            "this is not text: it holds a zero byte; name source, assembly or a .o, or count a "
            "whole program with 'm1pmu stat'");
      }
      directives += '\n';
    }
  }

  std::string directives;
  std::optional<std::string> setup;

 private:
  [[noreturn]] void fail(std::string message) const {
    throw Error(ErrorKind::Syntax, std::move(message), file_, line_);
  }

  void note_condition(std::string_view directive) {
    if (directive.starts_with("if")) ++open_conditions_;
    if (directive.starts_with("endif")) --open_conditions_;
  }

  void note_comment(std::string_view code, std::string_view comment) {
    const std::string_view text = trim(comment.substr(2));
    if (!text.starts_with('@')) return;
    const std::vector<std::string_view> words = split_words(text.substr(1, text.find("//") - 1));
    const std::string name = words.empty() ? "" : to_lower(words.front());
    // Doxygen has comments that look much the same: "//@{" and "// @param n the length".
    if (name == "{" || name == "}") return;
    if (!comment.starts_with("//@")) {
      const bool setting = name == "unroll" || name == "iterations" || name == "memory" ||
                           name == "expect" || name == "events" || name == "enter-kernel";
      const bool parameter = name == "param" && words.size() > 1 &&
                             (words[1].find('=') != std::string_view::npos ||
                              (words.size() > 2 && words[2].starts_with('=')));
      if (!setting && !parameter) return;
    }
    if (open_conditions_ > 0) {
      fail(fmt::format("{} stands inside '#if', which cannot switch it off; move it out",
                       quote("//@ " + name)));
    }
    if (!trim(code).empty()) {
      fail(fmt::format("{} follows code; give it a line of its own", quote("//@ " + name)));
    }
    if (name == "real" || name == "fake" || name == "both" || name == "support") {
      fail(
          fmt::format("'//@ {}' starts a section of a snippet, and this file is read as functions; "
                      "the sides of a pair are the functions real and fake",
                      name));
    }
    if (name == "on-fault") {
      fail(
          "'//@ on-fault' names a label of a snippet's body, and this file is read as functions; "
          "write the faulting code as a snippet");
    }
    if (name != "setup") {
      directives += comment;
    } else if (setup || words.size() > 2) {
      fail("'//@ setup NAME' names the one function to call before each run");
    } else {
      setup = words.size() == 2 ? words[1] : "setup";
    }
  }

  const std::string& file_;
  int line_ = 0;
  int open_conditions_ = 0;
};

// Removes the directives that GNU as does not know: Clang's .addrsig, and .aeabi_*, which older
// versions lack. It also removes a .file that has no number. That gives no line information, but
// the assembler would report the assembly's own lines under its file name.
std::string without_stray_directives(std::string_view text) {
  std::string kept;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view code = trim(line);
    const bool only_names_source =
        code.starts_with(".file") && trim(code.substr(5)).starts_with('"');
    if (!code.starts_with(".addrsig") && !code.starts_with(".aeabi_") && !only_names_source)
      kept += line;
    kept += '\n';
  }
  std::replace(kept.begin(), kept.end(), '\0', ' ');
  return kept;
}

ToolRun assemble_function_file(const SnippetText& source, const Symbols& symbols) {
  std::string text = without_stray_directives(source.text);
  if (is_macos_assembly(text)) text = translate_macos_assembly(text);
  const bool has_own_lines = text.find(".file") != text.npos || text.find(".debug_") != text.npos;
  return run_assembler(text, symbols, source.file, !has_own_lines);
}

// The -D flags that make the parameters macros. A parameter that --args uses and no `//@ param`
// declares is left out, so that it may share a variable's name. PAGE is left out too, since many
// files define their own.
std::vector<std::string> macro_flags(const Snippet& settings, const Symbols& symbols) {
  const std::string arguments = settings.options.arguments.value_or("");
  std::vector<std::string> flags;
  for (const auto& [name, value] : symbols) {
    const bool only_an_argument = settings.find_parameter(name) == nullptr &&
                                  std::ranges::count(identifiers_in(arguments), name) != 0;
    if (name != "PAGE" && !only_an_argument) flags.push_back(fmt::format("-D{}={}", name, value));
  }
  return flags;
}

}  // namespace

FunctionFile::FunctionFile(SnippetText text, Language its_language)
    : source(std::move(text)), language(its_language) {
  DirectiveFilter filter(source);
  setup = std::move(filter.setup);
  SnippetText directives = source;
  directives.text = filter.directives + "//@ real\n//@ fake\n";
  settings = parse_plain_snippet(std::move(directives));
  settings.real.function = source.options.function.value_or("");
  // Assume a function `fake`. Whether the file has one is known only after it is compiled.
  settings.fake.value().function = "fake";
  if (source.options.function) settings.fake.reset();
}

BuiltObject FunctionFile::build(const Symbols& symbols, const std::string& appendix) const {
  BuiltObject built{{source.file, source.object}};
  ToolRun run;
  if (language == Language::Assembly) {
    run = assemble_function_file(source, symbols);
  } else if (language != Language::Object) {
    Compiler compiler = find_compiler(source.options, language == Language::Cpp, source.file);
    const auto sets_level = [](const std::string& flag) { return flag.starts_with("-O"); };
    if (std::ranges::none_of(compiler.flags, sets_level))
      compiler.flags.insert(compiler.flags.begin(), "-O2");
    // The debug information gives the prototype, and does not change the code.
    std::vector<std::string> step = macro_flags(settings, symbols);
    step.insert(step.end(), {"-g", "-g2", "-gno-split-dwarf", "-fno-lto", "-c", "-x",
                             language == Language::Cpp ? "c++" : "c"});
    // Tracking the location of each variable would double GCC's compile time.
    if (compiler.version.find("clang") == std::string::npos)
      step.insert(step.end(), {"-fno-var-tracking", "-fno-var-tracking-assignments"});
    run = compiler.run(step, source.text + appendix, source.file);
    built.compiler = {{"command", fmt::to_string(fmt::join(compiler.command, " "))},
                      {"version", compiler.version},
                      {"flags", fmt::to_string(fmt::join(compiler.flags, " "))}};
  }
  throw_first_error(run, source.file);
  if (!source.object) built.file.bytes = std::make_shared<std::string>(std::move(run.output));
  built.elf = parse_object_file(*built.file.bytes, source.file);
  return built;
}

}  // namespace m1pmu

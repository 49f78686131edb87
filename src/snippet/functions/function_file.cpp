#include "snippet/functions/function_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "snippet/functions/macos_assembly.h"
#include "snippet/object/toolchain.h"
#include "snippet/source/comments.h"

namespace m1pmu {
namespace {

// Keeps a file's directives, each on its own line, and nothing else.
class DirectiveFilter {
 public:
  explicit DirectiveFilter(const SnippetText& source) : file_(source.file) {
    bool in_block = false;
    for (const std::string_view line : split(source.text, '\n')) {
      ++line_;
      if (!in_block && trim(line).starts_with('#')) note_condition(trim(trim(line).substr(1)));
      const std::string_view comment = divide_line(line, in_block).line_comment;
      if (!comment.empty()) note_comment(line.substr(0, line.size() - comment.size()), comment);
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
                           name == "expect" || name == "events";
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

// GNU as lacks the directives with which Clang lists the symbols whose address matters.
std::string without_clang_directives(std::string_view text) {
  std::string kept;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with(".addrsig")) kept += line;
    kept += '\n';
  }
  std::replace(kept.begin(), kept.end(), '\0', ' ');
  return kept;
}

// Clang's comments on debugging data may hold any byte.
bool is_binary(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return std::any_of(lines.begin(), lines.end(),
                     [](std::string_view line) { return line.find('\0') < line.find("//"); });
}

BuiltObject assemble_function_file(const SnippetText& source, const Symbols& symbols) {
  std::string text = without_clang_directives(source.text);
  if (is_macos_assembly(text)) text = translate_macos_assembly(text);
  ToolRun run = run_assembler(text, symbols, source.file);
  throw_first_error(run, source.file);
  return {std::move(run.output)};
}

BuiltObject compile_function_file(const SnippetText& source, const Symbols& macros) {
  const bool cpp = language_of(source) == Language::Cpp;
  const Compiler compiler = find_compiler(source.options.compiler, cpp, source.file);
  std::vector<std::string> flags = split_flags(source.options.flags.value_or(""));
  const auto sets_level = [](const std::string& flag) { return flag.starts_with("-O"); };
  if (std::none_of(flags.begin(), flags.end(), sets_level)) flags.insert(flags.begin(), "-O2");

  std::vector<std::string> command = compiler.command;
  command.insert(command.end(), flags.begin(), flags.end());
  for (const auto& [name, value] : macros) command.push_back(fmt::format("-D{}={}", name, value));
  command.insert(command.end(), {"-fno-lto", "-c", "-x", cpp ? "c++" : "c"});
  ToolRun run = run_compiler(std::move(command), source.text, source.file);
  throw_first_error(run, source.file);
  return {std::move(run.output),
          {{"command", fmt::format("{}", fmt::join(compiler.command, " "))},
           {"version", compiler.version},
           {"flags", fmt::format("{}", fmt::join(flags, " "))}}};
}

}  // namespace

std::shared_ptr<const BuiltObject> FunctionFile::build(const Symbols& symbols) const {
  const std::lock_guard lock(mutex_);
  if (built_ && (source.object || symbols == built_with_)) return built_;
  if (source.object) {
    built_ = std::make_shared<BuiltObject>(BuiltObject{*source.object});
  } else if (language_of(source) == Language::Assembly) {
    built_ = std::make_shared<BuiltObject>(assemble_function_file(source, symbols));
  } else {
    built_ = std::make_shared<BuiltObject>(compile_function_file(source, symbols));
  }
  built_with_ = symbols;
  return built_;
}

Snippet parse_function_file(SnippetText source) {
  if (is_binary(source.text)) {
    throw Error(ErrorKind::Syntax,
                "this is not text: it holds a zero byte; name source, assembly or a .o, or count a "
                "whole program with 'm1pmu stat'",
                source.file);
  }
  DirectiveFilter filter(source);
  SnippetText settings = source;
  settings.text = filter.directives + "//@ real\n//@ fake\n";
  Snippet snippet = parse_assembly(std::move(settings));
  snippet.text = source.text;
  snippet.real.function = source.options.function.value_or("");
  // Whether there is such a function shows only once the file is compiled.
  snippet.fake.value().function = "fake";
  if (source.options.function) snippet.fake.reset();
  snippet.functions = std::make_shared<FunctionFile>(std::move(source), std::move(filter.setup));
  return snippet;
}

void apply_memory_option(Snippet& snippet, const std::optional<std::string>& option) {
  if (!option) return;
  const Snippet asked = parse_assembly({"", "--memory", "//@ memory " + *option});
  snippet.memory_size = asked.memory_size;
  snippet.memory_fill = asked.memory_fill;
  snippet.chain_stride = asked.chain_stride;
  for (std::optional<SourceLine>* value : {&snippet.memory_size, &snippet.chain_stride}) {
    if (*value) (*value)->number = kMemoryOptionLine;
  }
}

}  // namespace m1pmu

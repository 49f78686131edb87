#include "snippet/input/preprocessor.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/toolchain/compiler.h"

namespace m1pmu {
namespace {

// The preprocessor removes comments. So a comment that has a meaning is replaced by this word, and
// put back afterwards by its line number.
constexpr std::string_view kKeptComment = "m1pmu_kept_comment";

bool is_meaningful_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("//") || line.find("*/") != std::string_view::npos) return false;
  const std::string_view text = trim(line.substr(2));
  return text.starts_with('@') || text.starts_with("LLVM-") || text.starts_with("OSACA-");
}

// The directive that starts the line, if any. "# if", with a space, does not count, since in
// assembly it is more often a comment.
std::string_view preprocessor_directive(std::string_view line) {
  line = trim(line);
  for (const std::string_view name : {"#define", "#include", "#if", "#elif", "#error"}) {
    if (line.starts_with(name)) return name;
  }
  return {};
}

// Moves each line of the preprocessor's output back to its original line number, using the line
// markers (# LINE "FILE" FLAGS). All the text of an included file is joined on the line of its
// #include.
std::vector<std::string> realign_lines(std::string_view output, std::size_t count) {
  std::vector<std::string> lines(count);
  std::size_t index = 0;
  int depth = 0;
  for (const std::string_view line : split(output, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    const auto number = words.size() > 2 && words[0] == "#" && words[2].starts_with('"')
                            ? parse_unsigned(words[1])
                            : std::nullopt;
    if (number) {
      const std::string_view flags = trim(line.substr(line.rfind('"') + 1));
      depth += flags.starts_with('1') ? 1 : 0;
      depth -= flags.starts_with('2') ? 1 : 0;
      if (depth == 0) index = std::max<std::uint64_t>(*number, 1) - 1;
      continue;
    }
    std::string& place = lines[std::min(index, count - 1)];
    if (!words.empty() && (depth == 0 || !words[0].starts_with('#'))) {
      place.append(place.empty() ? "" : ";").append(line);
    }
    if (depth == 0) ++index;
  }
  return lines;
}

}  // namespace

bool needs_preprocessing(const SnippetText& source) {
  const bool capital = source.file.ends_with(".S");
  const bool is_called = source.options.function || source.options.arguments;
  return (capital && source.options.flags) ||
         std::ranges::any_of(split(source.text, '\n'), [&](std::string_view line) {
           const std::string_view directive = preprocessor_directive(line);
           if (directive.empty() || capital) return !directive.empty();
           const std::string_view first = split_words(line).front();
           return first == "#define" || first == "#include" ||
                  (is_called && (first == "#if" || first == "#ifdef" || first == "#ifndef"));
         });
}

std::string preprocess(const SnippetText& source) {
  const std::vector<std::string_view> original = split(source.text, '\n');
  std::string input;
  for (const std::string_view line : original) {
    input.append(is_meaningful_comment(line) ? kKeptComment : line) += '\n';
  }
  const ToolRun run = find_compiler(source.options, false, source.file)
                          .run({"-E", "-x", "assembler-with-cpp"}, input, source.file);
  throw_first_error(run, source.file);
  if (run.output.size() > limits::kSnippetBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("once preprocessed, it is past the limit of {}; repeat code with .rept",
                            format_bytes(limits::kSnippetBytes)),
                source.file);
  }
  const std::vector<std::string> lines = realign_lines(run.output, original.size());
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    text.append(trim(lines[index]) == kKeptComment ? original[index] : lines[index]) += '\n';
  }
  return text;
}

void check_preprocessing(const Snippet& snippet, const std::string& output,
                         const Symbols& symbols) {
  int number = 0;
  for (const std::string_view line : split(snippet.text, '\n')) {
    ++number;
    const std::string_view directive = preprocessor_directive(line);
    if (directive.empty() || directive == "#include" || directive == "#error") continue;
    const std::string code = CommentScanner(CommentScanner::Language::C).divide(line).code;
    std::vector<std::string_view> words = identifiers_in(code);
    // Check only the macro's name, since its value may use a parameter.
    if (directive == "#define") words.resize(2);
    for (const std::string_view word : words) {
      if (word == "PAGE" || !symbols.contains(std::string(word))) continue;
      throw Error(ErrorKind::Syntax,
                  fmt::format("{0} is a parameter, which the preprocessor does not see; use '.if' "
                              "and '//@ param', or set a macro with --cflags -D{0}=VALUE",
                              word),
                  snippet.file, number);
    }
  }
  const auto is_code = [](const Statement& one) {
    return one.is_instruction() || !one.labels.empty();
  };
  if (std::ranges::any_of(parse_statements(output), is_code)) return;
  throw Error(
      ErrorKind::Syntax,
      "the preprocessor left no code; define the macro that its #if tests, with --cflags -DNAME",
      snippet.file);
}

}  // namespace m1pmu

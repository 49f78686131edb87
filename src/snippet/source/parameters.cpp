#include "snippet/source/parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "snippet/functions/function_file.h"

namespace m1pmu {
namespace {

// Whether `name` stands as a word in the code or in a directive, as opposed to in a comment.
bool uses_symbol(const Snippet& snippet, const std::string& name) {
  std::vector<std::string_view> lines = split(snippet.text, '\n');
  if (snippet.functions) {
    const CodeOptions& options = snippet.functions->source.options;
    if (options.arguments) lines.emplace_back(*options.arguments);
    if (options.memory) lines.emplace_back(*options.memory);
  }
  for (std::string_view line : lines) {
    const std::size_t comment = line.find("//");
    if (comment != std::string_view::npos && !trim(line.substr(comment + 2)).starts_with('@')) {
      line = line.substr(0, comment);
    }
    std::string words(line);
    std::replace_if(
        words.begin(), words.end(),
        [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    const std::vector<std::string_view> found = split_words(words);
    if (std::find(found.begin(), found.end(), name) != found.end()) return true;
  }
  return false;
}

}  // namespace

bool takes_parameter(const Snippet& snippet, const std::string& name) {
  return snippet.find_parameter(name) != nullptr || uses_symbol(snippet, name);
}

Error unknown_parameter(const Snippet& snippet, const std::string& name) {
  std::vector<std::string> declared;
  declared.reserve(snippet.parameters.size());
  for (const Parameter& parameter : snippet.parameters) declared.push_back(parameter.name);
  const std::string advice = declared.empty()
                                 ? fmt::format("Declare it with `//@ param {}=VALUE`.", name)
                                 : fmt::format("It has {}.", fmt::join(declared, ", "));
  return {ErrorKind::Usage,
          fmt::format("{} has no parameter {}. {}", snippet.name, quote(name), advice)};
}

void refuse_unused_parameter(const std::string& name, const std::vector<FoundSnippet>& snippets) {
  std::optional<Snippet> last;
  for (const FoundSnippet& found : snippets) {
    if (found.failure) return;
    try {
      last = parse_snippet(found.source);
    } catch (const Error&) {
      return;  // that snippet's own error says more
    }
    if (takes_parameter(*last, name)) return;
  }
  if (last) throw unknown_parameter(*last, name);
}

}  // namespace m1pmu

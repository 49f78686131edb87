#include "host/command_words.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

bool is_one_of(char c, std::string_view characters) {
  return characters.find(c) != std::string::npos;
}

// Whether a shell would give this unescaped character a special meaning.
bool is_shell_syntax(char c, char open_quote, bool starts_word) {
  if (open_quote) return open_quote == '"' && is_one_of(c, "$`");
  return is_one_of(c, "|&;<>()$`*?[") || (starts_word && is_one_of(c, "~#"));
}

// Whether the text starts with a list or a range in braces, such as {a,b} or {1..9}.
bool starts_with_brace_list(std::string_view text) {
  if (!text.starts_with('{')) return false;
  const std::size_t end = text.find_first_of("{} \t\n", 1);
  if (end == std::string::npos || text[end] != '}') return false;
  text = text.substr(0, end);
  return text.find(',') != std::string::npos || text.find("..") != std::string::npos;
}

bool is_assignment(std::string_view word) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto end = std::find_if_not(word.begin(), word.end(), in_name);
  return end != word.begin() && end != word.end() && *end == '=';
}

}  // namespace

CommandWords split_command(std::string_view text) {
  std::vector<std::string> words;
  std::optional<std::size_t> special_word;
  bool line_ended = false;
  bool several_lines = false;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (open_quote != '\'' && text.substr(i, 2) == "\\\n") {
      ++i;
      continue;
    }
    if (!open_quote && trim(text.substr(i, 1)).empty()) {
      in_word = false;
      line_ended = line_ended || (c == '\n' && !words.empty());
      continue;
    }
    const bool starts_word = !std::exchange(in_word, true);
    if (starts_word) words.emplace_back();
    several_lines = line_ended;
    const bool escapes = c == '\\' && i + 1 < text.size() && open_quote != '\'' &&
                         (!open_quote || is_one_of(text[i + 1], "\"\\$`"));
    if (escapes) {
      words.back() += text[++i];
    } else if (open_quote ? c == open_quote : c == '\'' || c == '"') {
      open_quote = open_quote ? '\0' : c;
    } else {
      words.back() += c;
      // A '[' at the start of the command is the program `[`, and not a pattern.
      const bool special = is_shell_syntax(c, open_quote, starts_word)
                               ? c != '[' || words.size() > 1 || !starts_word
                               : !open_quote && starts_with_brace_list(text.substr(i));
      if (special && !special_word) special_word = words.size() - 1;
    }
  }
  if (open_quote) {
    throw Error(ErrorKind::Command, std::string("the command has no closing ") + open_quote);
  }
  if (words.empty()) throw Error(ErrorKind::Command, "the command is empty");
  if (is_assignment(words.front())) special_word = 0;
  if (special_word) return {words, words[*special_word]};
  return {words, several_lines ? std::optional<std::string>("\n") : std::nullopt};
}

std::string join_command(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + shell_quote(word);
  return text;
}

}  // namespace m1pmu

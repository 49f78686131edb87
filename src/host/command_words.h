#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

struct CommandWords {
  std::vector<std::string> words;
  // The first word that a shell would have read otherwise, such as a pipe, a pattern or a variable.
  // It is a newline if a shell would only have seen several commands.
  std::optional<std::string> shell_syntax;
};

// Quotes and backslashes work as in a shell, and nothing else does. Throws Command if there are no
// words, or a quote is left open.
CommandWords split_command(std::string_view text);

// The text in which split_command(), or a shell, finds exactly these words.
std::string join_command(const std::vector<std::string>& words);

}  // namespace m1pmu

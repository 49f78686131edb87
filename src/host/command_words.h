#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

struct CommandWords {
  std::vector<std::string> words;
  // The first word that a shell would have treated specially, such as a pipe, a pattern or a
  // variable. If the only difference is that a shell would have seen several lines, it is a
  // newline.
  std::optional<std::string> shell_syntax;
};

// Quotes and backslashes work as in a shell, and nothing else does. Throws Command if there are no
// words, or a quote is left open.
CommandWords split_command(std::string_view text);

// Joins and quotes the words, so that split_command() or a shell gets exactly these words back.
std::string join_command(const std::vector<std::string>& words);

}  // namespace m1pmu

#include "render/format/markup.h"

#include <cctype>

#include "base/text.h"

namespace m1pmu {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable_lines(text)) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string escape_markdown(std::string_view raw) {
  constexpr std::string_view kMarkdownSigns = "\\`*_[]|~$@{}";
  const std::string text = printable(raw);
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = text[at + 1];
    const bool inside_word = at > 0 &&
                             std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0 &&
                             std::isalnum(static_cast<unsigned char>(next)) != 0;
    if (letter == '<' || letter == '>' || letter == '&') {
      safe += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
      continue;
    }
    const bool is_sign = kMarkdownSigns.find(letter) != std::string_view::npos;
    const bool starts_link = letter == ':' && next == '/';
    if (starts_link || (is_sign && (letter != '_' || !inside_word))) safe += '\\';
    safe += letter;
  }
  return safe;
}

}  // namespace m1pmu

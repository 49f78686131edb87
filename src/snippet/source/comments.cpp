#include "snippet/source/comments.h"

#include <algorithm>

namespace m1pmu {

LineParts divide_line(std::string_view line, bool& in_block) {
  LineParts parts;
  parts.first_comment = in_block ? 0 : line.size();
  bool in_string = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (in_string) {
      in_string = rest[0] != '"';
      if (rest[0] == '\\') ++at;
    } else if (rest.starts_with(in_block ? "*/" : "/*")) {
      parts.first_comment = std::min(parts.first_comment, at);
      in_block = !in_block;
      ++at;
    } else if (!in_block && rest.starts_with("//")) {
      parts.first_comment = std::min(parts.first_comment, at);
      parts.line_comment = rest;
      break;
    } else if (!in_block) {
      parts.code += rest[0];
      in_string = rest[0] == '"';
      // A quotation mark in a character constant opens no string.
      if (rest.starts_with(R"('")") || rest.starts_with(R"('\")")) at += rest.find('"');
    }
  }
  return parts;
}

}  // namespace m1pmu

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace m1pmu {

// One line of assembly or C, divided into code and comments.
struct LineParts {
  std::string code;               // without comments and the contents of strings
  std::size_t first_comment = 0;  // where a comment of either kind starts, or the line's length
  std::string_view line_comment;  // from "//" on; empty if there is none
};

// `in_block` says whether a "/*" comment is open, before the line and after it.
LineParts divide_line(std::string_view line, bool& in_block);

}  // namespace m1pmu

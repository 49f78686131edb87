#pragma once

#include <string>
#include <string_view>

namespace m1pmu {

// Text for an element or a quoted attribute of HTML or SVG. Line breaks and tabs are kept, and
// other control characters are spelt out.
std::string escape_markup(std::string_view text);

// Text that Markdown shows as it is, in a line or a cell.
std::string escape_markdown(std::string_view raw);

}  // namespace m1pmu

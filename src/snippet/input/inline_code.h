#pragma once

#include <string>
#include <string_view>

#include "snippet/input/library.h"

namespace m1pmu {

// What stands where a file's name would, for code from the command line.
inline constexpr std::string_view kInlineCode = "--asm";

// Each argument is instructions joined by ';'.
FoundSnippet inline_snippet(const std::string& code, const std::string& setup);
FoundSnippet inline_pair(const std::string& real, const std::string& fake,
                         const std::string& setup);

// Such code has no file, so a failure names the option, and counts lines within it.
void locate_in_options(Failure& failure, const SnippetText& source);

}  // namespace m1pmu

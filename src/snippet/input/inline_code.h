#pragma once

#include <string>
#include <string_view>

#include "snippet/input/library.h"

namespace m1pmu {

// The file name that stands for code from the command line.
inline constexpr std::string_view kInlineCode = "--asm";

// Each argument is instructions joined by ';'.
FoundSnippet inline_snippet(const std::string& code, const std::string& setup);
FoundSnippet inline_pair(const std::string& real, const std::string& fake,
                         const std::string& setup);

// Code from the command line has no file. This makes a failure name the option that held the code,
// and count lines within that option.
void locate_in_options(Failure& failure, const SnippetText& source);

}  // namespace m1pmu

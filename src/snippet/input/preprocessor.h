#pragma once

#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the file uses the C preprocessor. Others need no compiler. In a .s file, a snippet's
// '#if' alone does not count, since it is more often a slip for '.if'.
bool needs_preprocessing(const SnippetText& source);

// Each line keeps its number, and directives stay unless `#if` drops them. Throws Assembly or
// Limit, with the file and line.
std::string preprocess(const SnippetText& source);

// A file is preprocessed before its parameters are known, so `#if` would take one for 0, and
// `#define` would hide it. Throws Syntax if the snippet tries either, or if `output` has no code.
void check_preprocessing(const Snippet& snippet, const std::string& output, const Symbols& symbols);

}  // namespace m1pmu

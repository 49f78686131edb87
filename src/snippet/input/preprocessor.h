#pragma once

#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the file uses the C preprocessor. A file that does not can be measured without a
// compiler. In a snippet's .s file, '#if' alone does not count, since it is more often a mistake
// for '.if'.
bool needs_preprocessing(const SnippetText& source);

// Runs the C preprocessor. Each line keeps its number, and `//@` directives stay unless `#if` drops
// them. Throws Assembly or Limit, with the file and line.
std::string preprocess(const SnippetText& source);

// A file is preprocessed before its parameters are known, so `#if` would read a parameter as 0, and
// `#define` would hide it. Throws Syntax if the snippet does either, or if `output` has no code.
void check_preprocessing(const Snippet& snippet, const std::string& output, const Symbols& symbols);

}  // namespace m1pmu

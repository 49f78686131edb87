#pragma once

#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether this is a .S file that uses the C preprocessor. Others need no compiler.
bool needs_preprocessing(const SnippetText& source);

// Each line keeps its number, and directives stay unless `#if` drops them. Throws Assembly or
// Limit, with the file and line.
std::string preprocess(const SnippetText& source);

// A file is preprocessed before its parameters are known, so `#if` would take one for 0, and
// `#define` would hide it. Throws Syntax if the snippet tries either.
void refuse_preprocessed_parameters(const Snippet& snippet, const Symbols& symbols);

}  // namespace m1pmu

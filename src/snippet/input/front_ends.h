#pragma once

#include "snippet/input/library.h"

namespace m1pmu {

// Decides what a file is, and reads its settings. Unless it is a plain snippet, it gets the front
// end that will emit one. Throws Syntax, Assembly or Limit, with the file and line.
Snippet parse_snippet(SnippetText source);

// Gives a snippet for each function that --function lists or matches, in that order. Files of
// functions supply each other's symbols, and one that lacks a function is left out for it, unless
// all do. `parameters` are all that the command line names. Throws Usage.
void choose_functions(std::vector<FoundSnippet>& found, const Symbols& parameters);

}  // namespace m1pmu

#pragma once

#include "snippet/input/library.h"

namespace m1pmu {

// Decides what a file is, and reads its settings. Unless it is a plain snippet, it gets the front
// end that will emit one. Throws Syntax, Assembly or Limit, with the file and line.
Snippet parse_snippet(SnippetText source);

// Lets the files of functions among `found` supply each other's symbols, and leaves out those that
// have no function to call, unless none has. `parameters` are all that the command line names.
void link_together(std::vector<FoundSnippet>& found, const Symbols& parameters);

}  // namespace m1pmu

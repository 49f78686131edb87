#pragma once

#include "snippet/input/library.h"

namespace m1pmu {

// Decides what kind of file this is, and reads its settings. A hand-written snippet is plain
// already, and reaches the assembler as it was written. Any other file gets a front end, which
// emits a plain snippet once the parameters and the length of a run are known. Throws Syntax,
// Assembly or Limit, with the file and line.
Snippet parse_snippet(SnippetText source);

// Replaces `found` with one snippet for each function that --function lists or matches, in that
// order. Files of functions supply each other's undefined symbols. A file that lacks a function
// gives no snippet for it, unless every file lacks it. `parameters` are all those that the command
// line names. Throws Usage.
void choose_functions(std::vector<FoundSnippet>& found, const Symbols& parameters);

}  // namespace m1pmu

#pragma once

#include "snippet/functions/function_file.h"
#include "snippet/paste/dialect.h"

namespace m1pmu {

// The language of a file, from its extension.
Language language_of(const SnippetText& source);

// Whether a file of GNU assembly holds a function to call, as opposed to a snippet's body or a
// pasted loop.
bool starts_with_function(const SnippetText& source, PasteOrigin origin);

}  // namespace m1pmu

#pragma once

#include "snippet/functions/function_file.h"
#include "snippet/paste/dialect.h"

namespace m1pmu {

// By the file's extension.
Language language_of(const SnippetText& source);

// Whether assembly for GNU as is a function to call, and not lines to run through or a pasted loop.
bool starts_with_function(const SnippetText& source, PasteOrigin origin);

}  // namespace m1pmu

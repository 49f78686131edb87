#pragma once

#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

enum class Language { Assembly, C, Cpp, Object };

// By the file's extension.
Language language_of(const SnippetText& source);

// Whether a repetition is a call of one of the file's functions, and not a run through its lines.
bool holds_functions(const SnippetText& source);

}  // namespace m1pmu

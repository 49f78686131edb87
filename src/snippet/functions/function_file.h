#pragma once

#include "snippet/source/snippet.h"
#include "snippet/toolchain/elf.h"

namespace m1pmu {

enum class Language { Assembly, C, Cpp, Object };

struct BuiltObject {
  ObjectFile file;
  ElfObject elf;
  // Its command, version and flags, for WhatRan::compiler.
  std::map<std::string, std::string> compiler;
};

// A source, assembly or object file whose functions are measured. Assembly has been converted to
// the syntax of GNU as already.
struct FunctionFile {
  // Reads the directives. Throws Syntax.
  FunctionFile(SnippetText text, Language its_language);

  // Compiles or assembles it. In C and C++ the symbols are macros, and `appendix` follows the text.
  // Throws Assembly or Limit, with the file and line.
  BuiltObject build(const Symbols& symbols, const std::string& appendix = {}) const;

  SnippetText source;
  Language language;
  Snippet settings;                  // its directives, with no code
  std::optional<std::string> setup;  // the function that `//@ setup` names
};

}  // namespace m1pmu

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "snippet/functions/file_kind.h"

namespace m1pmu {

// A file of functions as an object file.
struct BuiltObject {
  std::string bytes;
  std::map<std::string, std::string> compiler;  // as Entry::compiler
};

struct FunctionFile {
  FunctionFile(SnippetText text, std::optional<std::string> setup_function)
      : source(std::move(text)), setup(std::move(setup_function)) {}

  SnippetText source;
  std::optional<std::string> setup;  // the function that `//@ setup` names

  // Compiles or assembles the file, unless the last call had the same symbols. In C and C++ they
  // are macros. Throws Assembly or Limit, with the file and line.
  std::shared_ptr<const BuiltObject> build(const Symbols& symbols) const;

 private:
  mutable std::mutex mutex_;
  mutable Symbols built_with_;
  mutable std::shared_ptr<const BuiltObject> built_;
};

// Reads the directives of a source for which holds_functions() is true. Throws Syntax.
Snippet parse_function_file(SnippetText source);

// The line of an expression that --memory gave.
inline constexpr int kMemoryOptionLine = 0;

// --memory takes the place of the snippet's `//@ memory`. Throws Syntax.
void apply_memory_option(Snippet& snippet, const std::optional<std::string>& option);

}  // namespace m1pmu

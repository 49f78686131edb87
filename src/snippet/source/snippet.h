#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/source/range.h"

namespace m1pmu {

// Text of a snippet's file, and where it stands.
struct SourceLine {
  int number = 0;
  std::string text;
};

using Section = std::vector<SourceLine>;

enum class Side { Real, Fake };

struct SideSource {
  Section setup;
  Section body;
  std::string function;  // to call, in a file of functions; empty for `real` or the only one
  std::string does;      // the amounts of its `//@ does` lines, joined
};

enum class MemoryFill { Zero, Random, Chain };

struct Parameter {
  std::string name;
  SourceLine value;                 // an expression
  std::optional<SourceLine> range;  // LO:HI:STEP
};

// What the parser noticed about code that was written for something else.
struct Paste {
  bool compiled = false;  // it has a compiler's labels
  bool marked = false;    // it is a region, or has another tool's annotations
  bool foreign = false;   // it had to be rewritten before it would assemble
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

struct FunctionFile;  // snippet/functions/function_file.h

// A parsed file. Expressions stay text until the parameters and the page size are known.
struct Snippet {
  std::string name;
  std::string file;
  std::string text;
  std::string description;  // the first comment

  Section preamble;  // before the first section: comments, macros and symbols
  Section setup;
  SideSource real;
  std::optional<SideSource> fake;
  Section support;
  std::shared_ptr<const FunctionFile> functions;  // what a file of functions has for sections

  std::optional<SourceLine> unroll;
  std::optional<SourceLine> iterations;
  std::optional<SourceLine> memory_size;
  std::optional<SourceLine> chain_stride;
  MemoryFill memory_fill = MemoryFill::Zero;
  double expect = 1;
  std::vector<Parameter> parameters;
  std::optional<SourceLine> events;
  Paste paste;
  Symbols settings;

  // In any letter case; null if there is none.
  const Parameter* find_parameter(std::string_view wanted) const;
};

// What the command line says about a file of functions.
struct CodeOptions {
  std::optional<std::string> function;   // --function
  std::optional<std::string> arguments;  // --args
  std::optional<std::string> memory;     // --memory
  std::optional<std::string> compiler;   // --cc
  std::optional<std::string> flags;      // --cflags
};

// A snippet's file before it is parsed.
struct SnippetText {
  std::string name;
  std::string file;
  std::string text;                   // decode_text()ed
  std::optional<std::string> object;  // the bytes of an object file, which has no text
  CodeOptions options;
  Symbols settings;  // its own values from a --param list
};

// Throws Syntax, with the file and line.
Snippet parse_snippet(SnippetText source);
// The same, for text that is known to be a snippet in plain assembly.
Snippet parse_assembly(SnippetText source);

// One of the snippet's expressions. Throws Syntax, with the file and line.
std::int64_t evaluate(const Snippet& snippet, const SourceLine& expression, const Symbols& symbols);

// The value of each parameter and of PAGE. `overrides` that the snippet does not declare become
// symbols too. Throws Syntax.
Symbols bind_parameters(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size);

}  // namespace m1pmu

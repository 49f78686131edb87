#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/range.h"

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
};

enum class MemoryFill { Zero, Random, Chain };

struct Parameter {
  std::string name;
  SourceLine value;                 // an expression
  std::optional<SourceLine> range;  // LO:HI:STEP
};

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

  std::optional<SourceLine> unroll;
  std::optional<SourceLine> iterations;
  std::optional<SourceLine> memory_size;
  std::optional<SourceLine> chain_stride;
  MemoryFill memory_fill = MemoryFill::Zero;
  double expect = 1;
  std::vector<Parameter> parameters;
  std::optional<SourceLine> events;

  // In any letter case; null if there is none.
  const Parameter* find_parameter(std::string_view wanted) const;
};

// A snippet's file before it is parsed.
struct SnippetText {
  std::string name;
  std::string file;
  std::string text;  // decode_text()ed
};

// Throws Syntax, with the file and line.
Snippet parse_snippet(SnippetText source);

// One of the snippet's expressions. Throws Syntax, with the file and line.
std::int64_t evaluate(const Snippet& snippet, const SourceLine& expression, const Symbols& symbols);

// The value of each parameter and of PAGE. `overrides` that the snippet does not declare become
// symbols too. Throws Syntax.
Symbols bind_parameters(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size);

}  // namespace m1pmu

#pragma once

// A plain snippet: assembly for GNU as, in sections, with its settings. Every front end emits one,
// and the toolchain, the code image and the harness take nothing else.

#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/registers.h"
#include "snippet/source/memory.h"
#include "snippet/source/range.h"

namespace m1pmu {

// A piece of text from a snippet's file, with its line number.
struct SourceLine {
  int number = 0;  // 0 if it comes from no line of the file
  std::string text;
};

using Section = std::vector<SourceLine>;

using RegisterSet = std::bitset<Register::kCount>;

enum class Side { Real, Fake };

// Describes a body that is one call of a function.
struct Call {
  std::string symbol;
  std::string text;   // with the arguments' values: "sum(mem, 100)"
  std::string typed;  // as the user typed it: "sum(mem, N)"
  Words code;         // the function's machine code, without a final `ret`
  // The value returned, as text, from what the call left in x0 and d0. Empty if there is none.
  std::function<std::string(std::uint64_t, std::uint64_t)> read_result;
  std::optional<std::int64_t> length;  // of the last string or file among its arguments
};

struct SideSource {
  Section setup;
  Section body;
  std::string does;      // the amounts of its `//@ does` lines, joined
  std::string function;  // the one to call; empty means `real`, or the file's only one
  std::optional<Call> call;
  std::optional<SourceLine> on_fault;  // the label at which it resumes after a bad address
};

struct Parameter {
  std::string name;
  SourceLine value;                 // an expression
  std::optional<SourceLine> range;  // LO:HI:STEP
};

struct ObjectFile {
  std::string name;  // the user's file that it is, or was compiled from
  std::shared_ptr<const std::string> bytes;
};

// What the command line says about the code.
struct CodeOptions {
  std::optional<std::string> function;   // --function
  std::optional<std::string> arguments;  // --args
  std::optional<std::string> memory;     // --memory
  std::optional<std::string> compiler;   // --cc
  std::optional<std::string> flags;      // --cflags
  bool wants_lines = false;              // keep the line tables of linked code, for an annotation
  std::string architecture;              // of the chip that is measured, for -march
  std::optional<std::string> per;        // --per
  bool latency = false;                  // --latency
};

// What a front end tells the reader of a result. The fields are copied to those of the same names
// in the recording.
struct CodeNotes {
  std::string repetition;
  std::string memory;
  std::vector<std::string> warnings;
  std::vector<std::string> assumptions;
  std::map<std::string, std::string> compiler;
};

// The length of a run, where the snippet does not set it.
struct RunLength {
  std::uint64_t repetitions = 100'000;
  std::uint64_t unroll = 100;  // at most
  bool single = false;         // one repetition, whatever the snippet sets
};

struct BuildRequest {
  Symbols symbols;
  RunLength length;
  bool runs_constructors = true;
};

// A parsed snippet file. Its expressions are kept as text until the parameters and the page size
// are known.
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
  Section idle;  // the body of the empty program, which measures what the harness adds
  // The objects, and the static libraries in these folders, define the symbols that the sections
  // lack.
  std::vector<ObjectFile> objects;
  std::vector<std::string> library_folders;

  std::optional<SourceLine> unroll;
  std::optional<SourceLine> iterations;
  bool fitted = false;  // a front end chose those two, and its set-up suits no other length
  std::optional<SourceLine> memory_size;
  std::optional<SourceLine> chain_stride;
  MemoryFill memory_fill = MemoryFill::Zero;
  std::uint64_t memory_regions = 1;
  std::vector<DataSegment> blocks;
  double expect = 1;
  std::vector<Parameter> parameters;
  std::optional<SourceLine> events;
  RegisterSet kept;  // the harness does not write these
  bool enters_kernel = false;
  CodeOptions options;
  Symbols settings;
  CodeNotes notes;

  // Set if a front end must still turn the file into a plain snippet. See plain_snippet().
  std::function<Snippet(const Snippet&, const BuildRequest&)> front_end;

  // Finds a parameter by its name, in any letter case. Returns null if there is none.
  const Parameter* find_parameter(std::string_view wanted) const;
  std::vector<Section*> sections();
  bool expects_faults() const { return real.on_fault || (fake && fake->on_fault); }
};

// A snippet's file before it is parsed.
struct SnippetText {
  std::string name;
  std::string file;
  std::string text;                           // as decode_text() returns it
  std::shared_ptr<const std::string> object;  // the bytes of an object file, which has no text
  CodeOptions options;
  Symbols settings;  // the values that a --param list gives to this copy
  // All the files of functions that the command named, this one included. Null if there are no
  // others.
  std::shared_ptr<const std::vector<SnippetText>> companions;
  std::string subject;  // this and `listed` are copied to WhatRan
  std::vector<std::string> listed;
};

// Reads the directives, and leaves the code as it is. Throws Syntax, with the file and line.
// Directives are read before the code is assembled, so they have no effect in a file that is
// included with `.include`.
Snippet parse_plain_snippet(SnippetText source);

// Returns nothing unless the line is a directive that starts a section, and otherwise whether that
// section is a body.
std::optional<bool> starts_body(std::string_view line);
// The name of the directive on this line, or an empty string.
std::string directive_on(std::string_view line);

// The same code with one statement in each SourceLine, and without comments. Each keeps the number
// of its line.
Section one_statement_a_line(const Section& section);

// What the snippet's front end emits, or the snippet itself. Throws Syntax, Assembly or Limit.
Snippet plain_snippet(const Snippet& snippet, const BuildRequest& request);

}  // namespace m1pmu

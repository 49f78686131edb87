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

// Text of a snippet's file, and where it stands.
struct SourceLine {
  int number = 0;  // 0 if it comes from no line of the file
  std::string text;
};

using Section = std::vector<SourceLine>;

using RegisterSet = std::bitset<Register::kCount>;

enum class Side { Real, Fake };

// What a body is, if it is only a call.
struct Call {
  std::string symbol;
  std::string text;   // "sum(mem, 100)"
  std::string typed;  // "sum(mem, N)"
  Words code;         // the function's own, without a last `ret`
  // The value returned, as text, from what the call left in x0 and d0. Empty if there is none.
  std::function<std::string(std::uint64_t, std::uint64_t)> read_result;
  std::optional<std::int64_t> length;  // of the last string or file among its arguments
};

struct SideSource {
  Section setup;
  Section body;
  std::string does;      // the amounts of its `//@ does` lines, joined
  std::string function;  // to call, in a file of functions; empty for `real` or the only one
  std::optional<Call> call;
  std::optional<SourceLine> on_fault;  // the label at which it goes on after a bad address
};

struct Parameter {
  std::string name;
  SourceLine value;                 // an expression
  std::optional<SourceLine> range;  // LO:HI:STEP
};

struct ObjectFile {
  std::string name;  // of the user's file that it is, or was made from
  std::shared_ptr<const std::string> bytes;
};

// What the command line says about the code.
struct CodeOptions {
  std::optional<std::string> function;   // --function
  std::optional<std::string> arguments;  // --args
  std::optional<std::string> memory;     // --memory
  std::optional<std::string> compiler;   // --cc
  std::optional<std::string> flags;      // --cflags
  bool wants_lines = false;              // of linked code, for an annotation
  std::string architecture;              // of the chip that is measured, for -march
  std::optional<std::string> per;        // --per
  bool latency = false;                  // --latency
};

// What a front end tells the reader of a result. Each is as in Entry.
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
  Section idle;  // what stands for the body when the harness's own share is counted
  // These define the symbols that the sections do not, with the static libraries in the folders.
  std::vector<ObjectFile> objects;
  std::vector<std::string> library_folders;

  std::optional<SourceLine> unroll;
  std::optional<SourceLine> iterations;
  bool fitted = false;  // a front end chose those two, and its code suits no other length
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

  // Set if the file is no plain snippet yet. See plain_snippet().
  std::function<Snippet(const Snippet&, const BuildRequest&)> front_end;

  // In any letter case; null if there is none.
  const Parameter* find_parameter(std::string_view wanted) const;
  std::vector<Section*> sections();
  bool expects_faults() const { return real.on_fault || (fake && fake->on_fault); }
};

// A snippet's file before it is parsed.
struct SnippetText {
  std::string name;
  std::string file;
  std::string text;                           // decode_text()ed
  std::shared_ptr<const std::string> object;  // the bytes of an object file, which has no text
  CodeOptions options;
  Symbols settings;  // its own values from a --param list
  // The files of functions that were named together with it, itself included; or null.
  std::shared_ptr<const std::vector<SnippetText>> companions;
  std::string subject;  // these two are as in WhatRan
  std::vector<std::string> listed;
};

// Reads the directives, and leaves the code as it is. Throws Syntax, with the file and line.
Snippet parse_plain_snippet(SnippetText source);

// Whether the line is a directive that starts a section; if so, whether that is a body.
std::optional<bool> starts_body(std::string_view line);
// The name of the directive that the line is; empty if it is none.
std::string directive_on(std::string_view line);

// The same code without its comments. Each line keeps its number.
Section one_statement_a_line(const Section& section);

// What the snippet's front end emits, or the snippet itself. Throws Syntax, Assembly or Limit.
Snippet plain_snippet(const Snippet& snippet, const BuildRequest& request);

}  // namespace m1pmu

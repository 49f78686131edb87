#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/instruction.h"
#include "snippet/generate/instruction_text.h"
#include "snippet/generate/word_cache.h"

namespace m1pmu {

// A register that an instruction reads or writes.
struct Operand {
  std::string name;  // as typed, or "flags"
  Register named;    // in Form::instruction
  Place place = Place::Plain;
  char element = 0;
  bool read = false;
  bool written = false;
  bool fixed = false;    // it cannot be renumbered: the flags, sp, or x30 of a call
  bool follows = false;  // its number must be one more than that of the operand before it

  RegisterFile file() const { return named.file(); }
  bool is_address() const { return place >= Place::Base; }
  bool accumulates() const { return read && written && !is_address(); }
};

// A register's number for each operand of a form.
using Binding = std::vector<unsigned>;

// An instruction as a template, whose registers can be renumbered.
struct Form {
  std::string text;  // as typed
  std::string mnemonic;
  InstructionText statement;
  Instruction instruction;  // decoded with a different register for each operand
  // First the operands that the text names, in its order, then the implicit ones, and the flags
  // last.
  std::vector<Operand> operands;
  std::vector<std::size_t> operand_of;  // the index in `operands` of each register of the statement

  // Whether the decoder does not know the instruction. Its first operand is then assumed to be the
  // result.
  bool guessed() const { return instruction.kind == Kind::Unknown; }
  std::string line(const Binding& binding) const;
};

// The lines that read_form() will assemble, for WordCache::learn(). Throws Syntax.
std::vector<std::string> lines_to_read_form(const std::string& text);

// Throws Syntax or Assembly.
Form read_form(const std::string& text, WordCache& words);

}  // namespace m1pmu

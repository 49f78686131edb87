#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "snippet/input/library.h"

namespace m1pmu {

// Code that is given on the command line.
struct InlineOptions {
  std::vector<std::string> code;  // --asm
  std::optional<std::string> real;
  std::optional<std::string> fake;
  std::string setup;

  bool empty() const { return code.empty() && !real; }
  // Returns `files`, followed by the snippets that these options give.
  std::vector<FoundSnippet> after(std::vector<FoundSnippet> files) const;
};

void add_asm_options(CLI::App& command, InlineOptions& options);   // --asm --setup
void add_pair_options(CLI::App& command, InlineOptions& options);  // --real --fake --setup

}  // namespace m1pmu

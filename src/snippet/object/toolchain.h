#pragma once

// The programs that turn a user's file into an object file. They read whatever that file names, so
// under sudo they run as the caller, and they always run within limits of time and memory.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/source/expression.h"

namespace m1pmu {

// GNU as for AArch64: M1PMU_AS if that is set, or else the one on PATH.
std::optional<std::filesystem::path> find_assembler();

struct Diagnostic {
  std::optional<int> line;
  std::string message;
};

struct ToolRun {
  std::string output;  // the file that it wrote
  std::vector<Diagnostic> errors;
};

// These throw Assembly if the program is missing, and Limit. `file` is where `input` came from.
ToolRun run_assembler(std::string_view input, const Symbols& symbols, const std::string& file);
// Adds the names of the input and of the output to `command`, which must state the language.
ToolRun run_compiler(std::vector<std::string> command, std::string_view input,
                     const std::string& file);

// Throws the first of the run's errors, if it has any, as Assembly.
void throw_first_error(const ToolRun& run, const std::string& file);

struct Compiler {
  std::vector<std::string> command;  // the program, and the words that make it compile for AArch64
  std::string version;               // the first line of its --version
};

// `chosen` is the value of --cc. Without it, GCC is preferred to Clang. Throws Assembly, naming the
// package to install.
Compiler find_compiler(const std::optional<std::string>& chosen, bool for_cpp,
                       const std::string& file);

// The words of --cc or --cflags, divided at spaces outside quotes. Nothing is expanded.
std::vector<std::string> split_flags(std::string_view text);

}  // namespace m1pmu

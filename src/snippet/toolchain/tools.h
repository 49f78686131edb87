#pragma once

// Runs the compiler, the assembler and the other programs that turn a user's file into code. They
// read whatever that file names, so under sudo they run as the calling user. They always have
// limits on time and memory.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "host/process.h"
#include "snippet/source/expression.h"

namespace m1pmu {

#ifdef __aarch64__
inline constexpr bool kNativeTools = true;
#else
inline constexpr bool kNativeTools = false;
#endif

// Finds a program of GNU binutils for AArch64. The variables M1PMU_AS, M1PMU_LD and so on override
// the search.
std::optional<std::filesystem::path> find_binutil(const std::string& name);
// The same, throwing Assembly with the package to install.
std::string require_binutil(const std::string& name, const std::string& file);

ProcessOptions tool_options();

struct Diagnostic {
  std::optional<int> line;
  std::string message;
};

struct ToolRun {
  std::string output;  // the file that it wrote, or else what it printed
  std::vector<Diagnostic> errors;
};

// Throws the first of the run's errors, if it has any, as Assembly.
void throw_first_error(const ToolRun& run, const std::string& file);

// One run of a tool, with a folder of its own for its files.
class Tool {
 public:
  static constexpr std::string_view kInput = "m1pmu-input.s";

  // `activity` and `remedy` go into the error if a limit is exceeded: "linking", "name fewer
  // files".
  Tool(std::string_view activity, std::string_view remedy, std::string file);

  std::filesystem::path add(std::string_view name, std::string_view bytes) const;
  std::filesystem::path output() const { return folder_.path() / "m1pmu-output.o"; }

  // Runs the command in the tool's own folder, or else in the user's. Errors in the file
  // `input_name` get their line numbers. Throws Limit.
  ToolRun run(const std::vector<std::string>& command, const std::string& input_name,
              bool in_own_folder = true) const;

 private:
  TemporaryFolder folder_;
  std::string_view activity_;
  std::string_view remedy_;
  std::string file_;
};

// The folder in which to look for the files that `file` includes.
std::filesystem::path folder_of_source(const std::string& file);

// `file` is where `input` came from. With `for_debugging`, the object says which line each
// instruction is from. Throws Assembly if there is no assembler, and Limit.
ToolRun run_assembler(std::string_view input, const Symbols& symbols, const std::string& file,
                      bool for_debugging = false);

}  // namespace m1pmu

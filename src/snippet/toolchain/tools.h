#pragma once

// The programs that turn a user's file into code. They read whatever that file names, so under sudo
// they run as the caller, and they always run within limits of time and memory.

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

// A program of GNU binutils for AArch64. M1PMU_AS names another "as", M1PMU_LD an "ld", and so on.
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

  // `activity` and `remedy` are for the error past a limit: "linking", "name fewer files".
  Tool(std::string_view activity, std::string_view remedy, std::string file);

  std::filesystem::path add(std::string_view name, std::string_view bytes) const;
  std::filesystem::path output() const { return folder_.path() / "m1pmu-output.o"; }

  // It runs in its own folder, or else in the user's. Errors in `input_name` get their line. Throws
  // Limit.
  ToolRun run(const std::vector<std::string>& command, const std::string& input_name,
              bool in_own_folder = true) const;

 private:
  TemporaryFolder folder_;
  std::string_view activity_;
  std::string_view remedy_;
  std::string file_;
};

// Where the files that `file` includes are.
std::filesystem::path folder_of_source(const std::string& file);

// `file` is where `input` came from. With `for_debugging`, the object says which line each
// instruction is from. Throws Assembly if there is no assembler, and Limit.
ToolRun run_assembler(std::string_view input, const Symbols& symbols, const std::string& file,
                      bool for_debugging = false);

}  // namespace m1pmu

#pragma once

#include "snippet/source/snippet.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {

struct Compiler {
  std::vector<std::string> command;  // the program, and the words that make it compile for AArch64
  std::string version;               // the first line of its --version
  // Those of --cflags, after the chip's -march unless they choose a CPU.
  std::vector<std::string> flags;

  // Compiles `input`, which came from `file`. `step` holds -c or -E, and states the language.
  // Throws Limit.
  ToolRun run(const std::vector<std::string>& step, std::string_view input,
              const std::string& file) const;
};

// Without --cc, GCC is preferred to Clang. Throws Assembly, naming the package to install.
Compiler find_compiler(const CodeOptions& options, bool for_cpp, const std::string& file);

// The folders in which the compiler looks for libraries. If there is no compiler it returns the
// usual folders, so that an object file can still be linked.
std::vector<std::string> find_library_folders(const CodeOptions& options);

// The advice for a machine that lacks the C library's headers or its archive.
inline constexpr std::string_view kInstallCLibrary =
    kNativeTools ? "install the static C library: libc6-dev, or on Fedora glibc-static"
                 : "install the C library for AArch64: libc6-dev-arm64-cross, or on Arch "
                   "aarch64-linux-gnu-glibc";

}  // namespace m1pmu

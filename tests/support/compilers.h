#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "host/process.h"
#include "support/files.h"

namespace m1pmu {

// Commands that compile for AArch64: GCC's, then Clang's.
inline std::vector<std::vector<std::string>> test_compilers() {
  return {{find_program("aarch64-linux-gnu-gcc") ? "aarch64-linux-gnu-gcc" : "gcc"},
          {"clang", "--target=aarch64-linux-gnu"}};
}

inline std::string kernel_file(const std::string& name) {
  return source_folder() / "tests/kernels" / name;
}

// Writes assembly or an object file, as the name of `output` says, and returns that name.
inline std::string compile_to(std::vector<std::string> command, const std::string& source,
                              const std::string& level, const std::string& output) {
  command.insert(command.end(),
                 {level, output.ends_with(".s") ? "-S" : "-c", "-o", output, source});
  const ProcessResult run = run_process(command);
  EXPECT_TRUE(run.succeeded()) << run.err;
  return output;
}

}  // namespace m1pmu

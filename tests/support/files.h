#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace m1pmu {

// A folder for one test's files.
class Scratch {
 public:
  // Both return the full path. Folders on the way are made.
  std::string write(const std::string& name, std::string_view text) const;
  std::string path(const std::string& name = "") const { return folder_.path() / name; }
  std::string read(const std::string& name) const;

 private:
  TemporaryFolder folder_;
};

std::filesystem::path built_tool();
std::filesystem::path source_folder();

// The folder in M1PMU_CORPUS, which holds applecpu's measurements/ and m1_pmu_test's data/.
std::optional<std::filesystem::path> corpus_folder();

#define SKIP_WITHOUT_CORPUS() \
  if (!corpus_folder()) GTEST_SKIP() << "M1PMU_CORPUS is not set, so there are no real readings"

}  // namespace m1pmu

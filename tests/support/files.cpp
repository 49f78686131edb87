#include "support/files.h"

#include <cstdlib>

#include "base/limits.h"

namespace m1pmu {

std::string Scratch::write(const std::string& name, std::string_view text) const {
  const std::filesystem::path file = path(name);
  std::filesystem::create_directories(file.parent_path());
  write_file(file, text, IfExists::Replace);
  return file;
}

std::string Scratch::read(const std::string& name) const { return read_bytes(path(name), kGiB); }

std::filesystem::path built_tool() { return M1PMU_BINARY; }
std::filesystem::path source_folder() { return M1PMU_SOURCE_DIR; }

std::optional<std::filesystem::path> corpus_folder() {
  const char* folder = std::getenv("M1PMU_CORPUS");
  if (folder == nullptr || *folder == 0) return std::nullopt;
  return folder;
}

}  // namespace m1pmu

#include "import/perf/object_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

namespace fs = std::filesystem;

// The folder in which `perf record` keeps a copy of each file that had samples. `perf archive`
// packs those copies.
fs::path build_id_cache() {
  const char* home = std::getenv("HOME");
  return fs::path(home == nullptr ? "" : home) / ".debug";
}

// Makes `root` a tree of symbolic links that mirrors "/", for perf's --symfs. In it, the recorded
// path of each moved file leads to that file's new place.
void mirror_root(const fs::path& root, const std::map<fs::path, fs::path>& moved) {
  std::vector<fs::path> folders = {"/"};
  for (const auto& [was, is] : moved) {
    for (fs::path folder = was.parent_path(); folder.has_relative_path();
         folder = folder.parent_path())
      folders.push_back(folder);
    fs::create_directories(root / was.parent_path().relative_path());
  }
  for (const auto& [was, is] : moved) fs::create_symlink(is, root / was.relative_path());
  std::error_code taken;
  fs::create_symlink(fs::absolute(build_id_cache()), root / ".debug", taken);
  for (const fs::path& folder : folders) {
    for (const std::string& name : list_system_folder(folder))
      fs::create_symlink(folder / name, root / folder.relative_path() / name, taken);
  }
}

}  // namespace

BuildIds parse_build_ids(std::string_view text) {
  BuildIds ids;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t space = line.find(' ');
    if (space != line.npos) ids.emplace(trim(line.substr(space)), line.substr(0, space));
  }
  return ids;
}

ObjectStore::ObjectStore(BuildIds ids, std::optional<std::uint16_t> machine,
                         const std::vector<fs::path>& binaries)
    : ids_(std::move(ids)), machine_(machine) {
  for (const fs::path& path : binaries) {
    const std::shared_ptr<ProfiledBinary> binary = ProfiledBinary::open(path);
    if (!binary) {
      throw Error(ErrorKind::Recording,
                  "this is not a program or library that can be read. Give --binary the ELF file "
                  "that was profiled",
                  path);
    }
    if (machine_ && binary->machine() != machine_) {
      throw Error(
          ErrorKind::Recording,
          "it is for another architecture than the profile. Give --binary the file that ran", path);
    }
    note_input(path);
    moved_[fs::path(recorded_path_of(*binary)).lexically_normal()] = fs::absolute(path);
  }
  if (!moved_.empty()) mirror_root(root_.emplace().path(), moved_);
}

// The recorded path that a --binary stands for. It is matched by build id, or else by file name.
// Failing both, it is the only recorded object that is not a library.
std::string ObjectStore::recorded_path_of(const ProfiledBinary& binary) {
  std::vector<std::string> named;
  std::vector<std::string> programs;
  for (const auto& [path, id] : ids_) {
    if (!path.starts_with('/') || path.starts_with("//")) continue;
    if (!id.empty() && same_build_id(id, binary.build_id())) return path;
    const std::string name = fs::path(path).filename();
    if (name == binary.path().filename()) named.push_back(path);
    if (name.find(".so") == name.npos && name.find(".ko") == name.npos && !name.ends_with(".map"))
      programs.push_back(path);
  }
  const std::vector<std::string>& candidates = named.empty() ? programs : named;
  if (candidates.size() != 1) {
    throw Error(ErrorKind::Recording,
                fmt::format("no file that has samples has its build id or its name. Give --binary "
                            "a file that was recorded{}{}",
                            programs.empty() ? "" : ", such as ", printable(first_few(programs))),
                binary.path());
  }
  const std::string& path = candidates.front();
  if (const std::string& id = ids_.at(path); !id.empty()) {
    throw Error(
        ErrorKind::Recording,
        fmt::format("this is not the {} that was recorded: its build id is {}, and that "
                    "one's was {}. Give --binary the very file that ran, or record again",
                    printable(path), binary.build_id().empty() ? "missing" : binary.build_id(), id),
        binary.path());
  }
  return unconfirmed_.emplace_back(path);
}

std::string ObjectStore::build_id_of(const std::string& path) const {
  const auto found = ids_.find(path);
  return found == ids_.end() ? "" : found->second;
}

FoundObject ObjectStore::find(const std::string& path, const std::string& build_id) const {
  if (const auto moved = moved_.find(fs::path(path).lexically_normal()); moved != moved_.end())
    return {ProfiledBinary::open(moved->second)};
  const auto is_recorded = [&](const std::shared_ptr<ProfiledBinary>& file) {
    return file && file->machine() == machine_.value_or(file->machine()) &&
           (build_id.empty() || same_build_id(build_id, file->build_id()));
  };
  const auto at_path = path.starts_with('/') ? ProfiledBinary::open(path) : nullptr;
  if (is_recorded(at_path)) return {at_path};
  if (build_id.size() > 2) {
    const fs::path folder =
        build_id_cache() / ".build-id" / build_id.substr(0, 2) / build_id.substr(2);
    const auto cached = ProfiledBinary::open(folder / (path == "[vdso]" ? "vdso" : "elf"));
    if (is_recorded(cached)) return {cached};
  }
  return {nullptr, at_path != nullptr};
}

std::vector<std::string> ObjectStore::perf_arguments() const {
  if (!root_) return {};
  return {"--symfs", root_->path()};
}

}  // namespace m1pmu

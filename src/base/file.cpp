#include "base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

Error io_error(std::string_view action, const std::filesystem::path& path) {
  return {ErrorKind::Io, fmt::format("cannot {}: {}", action, errno_text(errno)), path.string()};
}

struct InputFiles {
  std::mutex mutex;
  std::set<std::string> paths;
};

InputFiles& input_files() {
  static InputFiles files;
  return files;
}

// Any other error is ignored, so that a file system without locks can still be written to.
void lock_against_writers(const Descriptor& file, const std::filesystem::path& path) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw Error(
      ErrorKind::Io,
      fmt::format("another process is writing to this {}; wait for it, or choose another name",
                  is_directory(path) ? "folder" : "file"),
      path.string());
}

// Writes a new file beside the old one and renames it, so that a full disk leaves the old one
// intact.
void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path target = std::filesystem::canonical(path);
  const Descriptor old(open(target.c_str(), O_RDONLY | O_CLOEXEC));
  lock_against_writers(old, path);
  std::string draft = target.string() + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) throw io_error("write", path);
  try {
    std::filesystem::permissions(draft, std::filesystem::status(target).permissions());
    write_all(file.get(), bytes, path);
    if (rename(draft.c_str(), target.c_str()) != 0) throw io_error("replace", path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

Error exists_error(const std::filesystem::path& path) {
  return {ErrorKind::Usage, "the file exists; choose another name, or pass --force to replace it",
          path.string()};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string read_bytes(const std::filesystem::path& path, std::uint64_t limit,
                       const BlockCheck& check) {
  note_input(path);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw io_error("read", path);
  const auto check_size = [&](std::uint64_t size) {
    if (size <= limit) return;
    throw Error(ErrorKind::Limit,
                fmt::format("the file is larger than the limit of {} for its kind; split it",
                            format_bytes(static_cast<double>(limit))),
                path.string());
  };
  check_size(status.st_size);

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 64 * kKiB> block;
  for (;;) {
    const ssize_t got = read(file.get(), block.data(), block.size());
    if (got == 0) return bytes;
    if (got < 0) throw io_error("read", path);
    check_size(bytes.size() + got);
    if (check) check({block.data(), static_cast<std::size_t>(got)});
    bytes.append(block.data(), got);
  }
}

bool note_input(const std::filesystem::path& path) {
  const std::lock_guard lock(input_files().mutex);
  return input_files().paths.insert(path.string()).second;
}

void refuse_replacing_input(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return;
  const std::lock_guard lock(input_files().mutex);
  for (const std::string& input : input_files().paths) {
    if (!std::filesystem::equivalent(input, path, absent)) continue;
    throw Error(ErrorKind::Usage, "the output names a file that is being read; name another", path);
  }
}

void refuse_existing(const std::filesystem::path& path) {
  std::error_code absent;
  if (std::filesystem::is_regular_file(path, absent)) throw exists_error(path);
}

Descriptor open_output(const std::filesystem::path& path, IfExists if_exists) {
  int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
  if (if_exists == IfExists::Append) flags |= O_APPEND;
  // Writing to a device or a pipe destroys nothing.
  std::error_code absent;
  if (if_exists == IfExists::Refuse && !std::filesystem::is_other(path, absent)) flags |= O_EXCL;
  Descriptor file(open(path.c_str(), flags, 0666));
  if (!file) throw errno == EEXIST ? exists_error(path) : io_error("write", path);
  if (!std::filesystem::is_regular_file(path, absent)) return file;
  lock_against_writers(file, path);
  if (if_exists == IfExists::Replace && ftruncate(file.get(), 0) != 0)
    throw io_error("write", path);
  return file;
}

Descriptor open_output_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error(ErrorKind::Io, "cannot make this folder: " + error.message(), path);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw io_error("open", path);
  lock_against_writers(folder, path);
  return folder;
}

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw io_error("write", path);
    bytes.remove_prefix(written);
  }
}

void write_file(const std::filesystem::path& path, std::string_view bytes, IfExists if_exists) {
  std::error_code absent;
  if (if_exists == IfExists::Replace && std::filesystem::is_regular_file(path, absent)) {
    replace_file(path, bytes);
  } else {
    write_all(open_output(path, if_exists).get(), bytes, path);
  }
}

TemporaryFolder::TemporaryFolder() {
  const char* base = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/m1pmu-XXXXXX", base != nullptr && *base != 0 ? base : "/tmp");
  if (mkdtemp(name.data()) == nullptr) throw io_error("make a temporary folder (set TMPDIR)", name);
  path_ = std::filesystem::absolute(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace m1pmu

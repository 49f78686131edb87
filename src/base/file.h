#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace m1pmu {

// A file descriptor that closes itself.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Sees each block before it is kept, and may throw to refuse the file without reading the rest.
using BlockCheck = std::function<void(std::string_view)>;

// Both throw Io, or Limit past `limit` bytes. Pipes and devices work too.
std::string read_bytes(const std::filesystem::path& path, std::uint64_t limit,
                       const BlockCheck& check = {});
std::string read_text(const std::filesystem::path& path, std::uint64_t limit);  // decode_text()ed

// Remembers that this process reads a file. The two functions above call it. Returns false if the
// path was known already.
bool note_input(const std::filesystem::path& path);
// Throws Usage if `path` is one of those files, by any name.
void refuse_replacing_input(const std::filesystem::path& path);

enum class IfExists { Refuse, Replace, Append };

// Throws Usage, naming --force, if an ordinary file is there. Call it before long work, so that the
// command fails early.
void refuse_existing(const std::filesystem::path& path);
// Throws the same, or Io. The file is locked against other writers while the descriptor is open.
Descriptor open_output(const std::filesystem::path& path, IfExists if_exists);
// Makes a folder if it is not there, and locks it in the same way. Throws Io.
Descriptor open_output_folder(const std::filesystem::path& path);
// Writes all of `bytes` or throws Io, naming `path`.
void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path);
// If the new file cannot be written, an existing one is left as it was.
void write_file(const std::filesystem::path& path, std::string_view bytes, IfExists if_exists);

// A fresh private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace m1pmu

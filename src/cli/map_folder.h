#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/console.h"
#include "base/file.h"

namespace m1pmu {

inline constexpr std::string_view kMapRecordingName = "recording.jsonl";
inline constexpr std::string_view kMapModelName = "core.model";

// The folder that `map` writes to. Only one map can use it at a time, and a file that the user has
// edited is not overwritten.
class MapFolder {
 public:
  // Makes the folder and locks it. Throws Io if another map holds the lock, and Usage if the folder
  // has files with a map's names but no recording. With `afresh`, any such file may be replaced.
  MapFolder(const std::filesystem::path& folder, bool afresh);

  // Writes one of the files that are derived from the recording, and returns its path. If the file
  // has changed since a map wrote it, it is kept, and the text goes to a name such as
  // "events.new.tsv".
  std::filesystem::path write(const std::filesystem::path& file, const std::string& text,
                              Console& console);

  const std::filesystem::path recording;
  const std::filesystem::path events;
  const std::filesystem::path instructions;
  const std::filesystem::path model;
  const std::filesystem::path atlas;

 private:
  bool may_replace(const std::filesystem::path& file, const std::string& text) const;

  bool afresh_;
  Descriptor lock_;
  std::filesystem::path checksum_file_;
  std::map<std::string, std::string> checksums_;  // of what maps wrote here, by the files' names
};

}  // namespace m1pmu

#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/console.h"
#include "base/file.h"

namespace m1pmu {

inline constexpr std::string_view kMapRecordingName = "recording.jsonl";
inline constexpr std::string_view kMapModelName = "core.model";

// The folder of a map. It admits one map at a time, and keeps what a user has changed in it.
class MapFolder {
 public:
  // Makes the folder and locks it. Throws Io if another map has it, and Usage if it holds files of
  // a map's names but no recording. With `afresh`, every such file may be replaced.
  MapFolder(const std::filesystem::path& folder, bool afresh);

  // Writes one of the files that are drawn from the recording, and returns where. A file that is
  // not as a map left it stays, and the text goes beside it, as in "events.new.tsv".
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

#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "chip/chip.h"
#include "recording/recording.h"

namespace m1pmu {

// The keys of Source::machine that distinguish two chips with the same name.
inline constexpr std::array kChipIdentityKeys = {"midr", "scramble"};

struct RecordingFile {
  std::vector<Recording> parts;  // measurements of different cores are never mixed
  std::vector<std::string> warnings;
};

// Both throw Recording, with the file and line. If a name occurs twice under one header, as after
// --resume, only the later entry is kept. If it occurs again under another header of the same part,
// as in joined files, the later is renamed to "NAME~2".
RecordingFile parse_recording(std::string_view text, const std::string& file);
RecordingFile read_recording(const std::filesystem::path& path);

// Appends whole lines, each with one write, so that a crash costs one line at most.
class RecordingWriter {
 public:
  // Throws Io if another process is writing the file. Before it appends, it cuts off a last line
  // that a crash left incomplete.
  RecordingWriter(const std::filesystem::path& path, IfExists if_exists);

  // Starts a part: the entries that follow came from this source. When appending, nothing is
  // written if the file already ends in such a part.
  void begin(const Source& source);
  void append(const Entry& entry);

 private:
  void prepare_to_append();

  std::filesystem::path path_;
  Descriptor file_;
  std::optional<Source> source_;  // of the last header in the file
};

}  // namespace m1pmu

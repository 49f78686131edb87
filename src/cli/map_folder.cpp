#include "cli/map_folder.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "base/random.h"
#include "base/text.h"

namespace m1pmu {
namespace {

std::string map_checksum(std::string_view bytes) {
  return fmt::format("{:016x}", derive_seed(bytes.size(), bytes));
}

}  // namespace

MapFolder::MapFolder(const std::filesystem::path& folder, bool afresh)
    : recording(folder / kMapRecordingName),
      events(folder / "events.tsv"),
      instructions(folder / "instructions.csv"),
      model(folder / kMapModelName),
      atlas(folder / "atlas.html"),
      afresh_(afresh),
      lock_(open_output_folder(folder)),
      checksum_file_(folder / ".checksums") {
  if (!afresh && !exists(recording)) {
    for (const auto& file : {events, instructions, model, atlas}) refuse_existing(file);
  }
  if (!is_regular_file(checksum_file_)) return;
  const std::string text = read_text(checksum_file_, limits::kSnippetBytes);
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() == 2) checksums_.emplace(words[1], words[0]);
  }
}

bool MapFolder::may_replace(const std::filesystem::path& file, const std::string& text) const {
  if (afresh_ || !exists(file)) return true;
  if (!is_regular_file(file) || file_size(file) > limits::kRecordingBytes) return false;
  const std::string bytes = read_bytes(file, limits::kRecordingBytes);
  const auto written = checksums_.find(file.filename());
  return bytes == text || (written != checksums_.end() && written->second == map_checksum(bytes));
}

std::filesystem::path MapFolder::write(const std::filesystem::path& file, const std::string& text,
                                       Console& console) {
  std::filesystem::path target = file;
  while (!may_replace(target, text)) target.replace_extension(".new" + file.extension().string());
  write_file(target, text, IfExists::Replace);
  if (target != file) {
    console.warning(fmt::format(
        "{} {}, so it is kept, and this run's is {}. Delete or rename it to have it written again",
        file.string(),
        checksums_.contains(file.filename()) ? "was changed after the last map"
                                             : "may have been edited",
        target.string()));
  }
  checksums_[target.filename()] = map_checksum(text);
  std::string lines;
  for (const auto& [name, checksum] : checksums_) lines += fmt::format("{} {}\n", checksum, name);
  write_file(checksum_file_, lines, IfExists::Replace);
  return target;
}

}  // namespace m1pmu

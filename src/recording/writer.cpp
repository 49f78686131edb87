#include <unistd.h>

#include <cerrno>

#include "base/encoding.h"
#include "base/limits.h"
#include "base/text.h"
#include "recording/file.h"
#include "recording/line.h"

namespace m1pmu {
namespace {

// The offset of the last line that is not blank.
std::size_t last_line_start(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\n");
  return last == std::string_view::npos ? 0 : text.rfind('\n', last) + 1;
}

// The source of the file's last header, to which appended entries would belong. If that header is
// of an older format, it and its entries are rewritten in `text`, so that new entries can follow
// them.
std::optional<Source> open_last_section(std::string& text, const std::string& file) {
  const std::size_t start = text.rfind(kHeaderStart);
  if (start == std::string::npos) return std::nullopt;
  const std::optional<Line> line = decode_line(text.substr(start, text.find('\n', start) - start));
  if (!line) return std::nullopt;
  const auto& [source, version] = std::get<Header>(*line);
  if (version < kRecordingVersion) {
    const RecordingFile section = parse_recording(text.substr(start), file);
    text.replace(start, std::string::npos, encode_line(source));
    for (const Entry& entry : section.parts.front().entries) text += encode_line(entry);
  }
  return source;
}

}  // namespace

RecordingWriter::RecordingWriter(const std::filesystem::path& path, IfExists if_exists)
    : path_(path), file_(open_output(path, if_exists)) {
  std::error_code absent;
  if (if_exists == IfExists::Append && std::filesystem::is_regular_file(path, absent)) {
    prepare_to_append();
  }
}

// Cuts off a torn last line, and converts the file to UTF-8, as the new lines will be.
void RecordingWriter::prepare_to_append() {
  const std::string bytes = read_bytes(path_, limits::kRecordingBytes);
  std::string text = decode_text(bytes);
  const std::size_t last = last_line_start(text);
  if (const std::string_view line = std::string_view(text).substr(last); !decode_line(line)) {
    // A crash leaves the start of a JSON object, or zeros. Anything else is text that somebody
    // added, and must not be cut off.
    const std::string_view left = trim(line);
    if (!left.empty() && left.front() != '{' && left.front() != '\0') {
      throw Error(ErrorKind::Recording,
                  "its last line is no part of a recording, and would be lost. Move it elsewhere",
                  path_.string());
    }
    text.resize(last);
  }
  if (!text.empty() && text.back() != '\n') text += '\n';
  source_ = open_last_section(text, path_);

  if (!bytes.starts_with(text)) {
    file_ = {};  // The rewritten file is a new one, with a lock of its own.
    write_file(path_, text, IfExists::Replace);
    file_ = open_output(path_, IfExists::Append);
  } else if (ftruncate(file_.get(), static_cast<off_t>(text.size())) != 0) {
    throw Error(ErrorKind::Io, "cannot append: " + errno_text(errno), path_.string());
  }
}

void RecordingWriter::begin(const Source& source) {
  if (source_ == source) return;
  write_all(file_.get(), encode_line(source), path_);
  source_ = source;
}

void RecordingWriter::append(const Entry& entry) {
  write_all(file_.get(), encode_line(entry), path_);
}

}  // namespace m1pmu

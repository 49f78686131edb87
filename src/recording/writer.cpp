#include <unistd.h>

#include <cerrno>

#include "base/encoding.h"
#include "base/limits.h"
#include "recording/file.h"
#include "recording/line.h"

namespace m1pmu {
namespace {

// Where the last line starts, white space after it aside.
std::size_t last_line_start(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t\n");
  return last == std::string_view::npos ? 0 : text.rfind('\n', last) + 1;
}

std::optional<Source> last_header(std::string_view text) {
  const std::size_t start = text.rfind(kHeaderStart);
  if (start == std::string_view::npos) return std::nullopt;
  std::optional<Line> line = decode_line(text.substr(start, text.find('\n', start) - start));
  if (!line) return std::nullopt;
  return std::get<Source>(std::move(*line));
}

}  // namespace

RecordingWriter::RecordingWriter(const std::filesystem::path& path, IfExists if_exists)
    : path_(path) {
  std::error_code absent;
  if (if_exists == IfExists::Append && std::filesystem::is_regular_file(path, absent)) {
    prepare_to_append();
  }
  file_ = open_output(path, if_exists);
}

// Leaves the file as whole lines of UTF-8, since that is what will follow them.
void RecordingWriter::prepare_to_append() {
  const std::string bytes = read_bytes(path_, limits::kRecordingBytes);
  std::string text = decode_text(bytes);
  const std::size_t last = last_line_start(text);
  if (!decode_line(std::string_view(text).substr(last))) text.resize(last);
  if (!text.empty() && text.back() != '\n') text += '\n';
  source_ = last_header(text);

  if (!bytes.starts_with(text)) {
    write_file(path_, text, IfExists::Replace);
  } else if (truncate(path_.c_str(), static_cast<off_t>(text.size())) != 0) {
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

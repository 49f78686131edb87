#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/encoding.h"
#include "base/limits.h"
#include "base/text.h"
#include "recording/file.h"
#include "recording/format_1.h"
#include "recording/format_2.h"
#include "recording/line.h"

namespace m1pmu {
namespace {

// Entries whose sources have the same key go into one part, since their ids mean the same events.
std::vector<std::string> part_key(const Source& source) {
  std::vector<std::string> key = {source.backend, source.chip, source.core};
  for (const char* name : kChipIdentityKeys) {
    const auto found = source.machine.find(name);
    key.push_back(found == source.machine.end() ? "" : found->second);
  }
  // Two simulated models of one core give different counts, so they are kept apart too.
  key.push_back(source.machine.contains("model") ? source.machine.at("model") : "");
  return key;
}

// Gathers lines into one part for each core.
class PartBuilder {
 public:
  bool started() const { return !parts_.empty(); }

  void add(const Source& source) {
    const auto [found, fresh] = index_.try_emplace(part_key(source), parts_.size());
    current_ = found->second;
    section_.clear();
    if (fresh) parts_.push_back({.recording = {source, {}}, .credits = {source.credit}});
    Part& part = parts_[current_];
    if (!fresh) ++part.section;
    if (!source.credit.empty() && part.credits.insert(source.credit).second) {
      std::string& credit = part.recording.source.credit;
      credit += (credit.empty() ? "" : "; ") + source.credit;
    }
  }

  void add(Entry entry) {
    Part& part = parts_[current_];
    std::vector<Entry>& entries = part.recording.entries;
    const auto [slot, fresh] = section_.try_emplace({name_of(entry.kind), entry.name});
    if (fresh) {
      slot->second = {entries.size(), ++part.uses[slot->first]};
      entries.emplace_back();
    }
    if (slot->second.use > 1) add_suffix(entry, fmt::format("~{}", slot->second.use));
    entry.section = part.section;
    entries[slot->second.index] = std::move(entry);
  }

  std::vector<Recording> finish() {
    std::vector<Recording> recordings;
    recordings.reserve(parts_.size());
    for (Part& part : parts_) recordings.push_back(std::move(part.recording));
    return recordings;
  }

 private:
  using Key = std::pair<std::string_view, std::string>;  // a kind, and a name
  struct Part {
    Recording recording;
    std::set<std::string> credits;
    std::map<Key, int> uses;
    std::size_t section = 0;
  };
  struct Slot {
    std::size_t index;
    int use;
  };

  static void add_suffix(Entry& entry, const std::string& suffix) {
    for (Measurement& measurement : entry.measurements) {
      std::string& name = measurement.name;
      name.insert(name.starts_with(entry.name) ? entry.name.size() : name.size(), suffix);
      if (!measurement.control.empty()) measurement.control += suffix;
    }
    entry.name += suffix;
  }

  std::vector<Part> parts_;
  std::map<std::vector<std::string>, std::size_t> index_;
  std::size_t current_ = 0;
  std::map<Key, Slot> section_;  // the entries since the last header
};

std::string why_not_a_recording(std::string_view line) {
  if (line == "{" || line == "[") {
    return "this is indented JSON, but a recording has one object a line; recordings are written "
           "by -o, and `jq -c .` undoes indenting";
  }
  if (line.starts_with(to_upper(kHeaderStart))) {
    return "the recording was changed to upper case, which loses its names; use the original";
  }
  if (line.starts_with(kHeaderStart)) return "the recording ends inside its header; record again";
  if (line.starts_with("\x1f") || line.find('\0') != std::string_view::npos) {
    return "this is a binary file, not a recording; unpack it first if it is compressed";
  }
  return "this is not a recording: it does not begin with a header; make one with -o or `import`";
}

class RecordingParser {
 public:
  explicit RecordingParser(std::string file) : file_(std::move(file)) {}

  void read_line(std::string_view text, int number) {
    // If a file does not end in a newline, `cat` puts the next file's header on its last line.
    while (!(text = trim(text)).empty()) {
      const std::size_t end = std::min(text.find(kHeaderStart, 1), text.size());
      read_object(trim(text.substr(0, end)), number);
      text.remove_prefix(end);
    }
  }

  RecordingFile finish() {
    if (!parts_.started()) throw Error(ErrorKind::Recording, "the recording is empty", file_);
    warn_of_torn_line();
    return {parts_.finish(), std::move(warnings_)};
  }

 private:
  std::optional<Line> decode(std::string_view text, int number) const {
    try {
      return decode_line(text);
    } catch (const Error& error) {
      const bool upper_case = text.starts_with(to_upper(kHeaderStart));
      throw Error(ErrorKind::Recording,
                  upper_case ? why_not_a_recording(text) : error.failure().message, file_, number);
    }
  }

  void read_object(std::string_view text, int number) {
    std::optional<Line> line = decode(text, number);
    if (const Header* header = line ? std::get_if<Header>(&*line) : nullptr) {
      warn_of_torn_line();
      header_ = *header;
      parts_.add(header_.source);
    } else if (!parts_.started()) {
      throw Error(ErrorKind::Recording, why_not_a_recording(text), file_, number);
    } else if (torn_) {
      throw Error(
          ErrorKind::Recording,
          "the line is damaged, and it is not a recording's last; delete it to use the rest", file_,
          torn_);
    } else if (const UnknownEntry* unknown = line ? std::get_if<UnknownEntry>(&*line) : nullptr) {
      leave_out(*unknown, number);
    } else if (line) {
      auto& entry = std::get<Entry>(*line);
      if (header_.version == 1) upgrade_from_format_1(header_.source, entry);
      if (header_.version <= 2) upgrade_from_format_2(header_.source, entry);
      parts_.add(std::move(entry));
    } else {
      torn_ = number;
    }
  }

  void leave_out(const UnknownEntry& entry, int number) {
    const std::string seen =
        fmt::format("\"kind\" is {}, which this m1pmu does not know", quote(entry.kind));
    // No release adds a kind to an earlier format, so there an unknown kind is damage.
    if (header_.version < kRecordingVersion) {
      throw Error(ErrorKind::Recording, seen + "; correct the line, or delete it", file_, number);
    }
    if (!unknown_kinds_.insert(entry.kind).second) return;
    warnings_.push_back(fmt::format("{}:{}: {}; such entries were left out, so upgrade to see them",
                                    file_, number, seen));
  }

  void warn_of_torn_line() {
    if (!torn_) return;
    warnings_.push_back(
        fmt::format("{}:{}: the last line of a recording is torn and was left out; the lines "
                    "before it are whole",
                    file_, *torn_));
    torn_.reset();
  }

  std::string file_;
  Header header_;  // the last one read
  PartBuilder parts_;
  std::optional<int> torn_;
  std::set<std::string> unknown_kinds_;
  std::vector<std::string> warnings_;
};

// Checks a file block by block as it is read. A device or a pipe may never end, so what is plainly
// not a recording must be refused before the end.
class ArrivalCheck {
 public:
  explicit ArrivalCheck(std::string file) : file_(std::move(file)) {}

  void operator()(std::string_view block) {
    if (std::exchange(is_first_, false)) check_header(decode_text(std::string(block)));
    check_line_length(line_bytes_ + std::min(block.find('\n'), block.size()));
    const std::size_t newline = block.rfind('\n');
    line_bytes_ = newline == block.npos ? line_bytes_ + block.size() : block.size() - newline - 1;
  }

 private:
  void check_header(std::string_view text) const {
    const std::size_t end = text.find('\n');
    if (end != text.npos) RecordingParser(file_).read_line(text.substr(0, end), 1);
  }

  std::string file_;
  bool is_first_ = true;
  std::size_t line_bytes_ = 0;  // since the last newline
};

}  // namespace

RecordingFile parse_recording(std::string_view text, const std::string& file) {
  RecordingParser parser(file);
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    parser.read_line(text.substr(0, end), static_cast<int>(number));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parser.finish();
}

RecordingFile read_recording(const std::filesystem::path& path) {
  std::string text;
  try {
    text = decode_text(read_bytes(path, limits::kRecordingBytes, ArrivalCheck(path.string())));
  } catch (const Error& error) {
    throw Error(ErrorKind::Recording, error.failure().message, path.string(), error.failure().line);
  }
  return parse_recording(text, path.string());
}

}  // namespace m1pmu

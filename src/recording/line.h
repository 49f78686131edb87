#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "recording/recording.h"

namespace m1pmu {

inline constexpr int kRecordingVersion = 3;
// The text with which every header starts. It cannot occur within a JSON string, where its quotes
// would be escaped.
inline constexpr std::string_view kHeaderStart = R"({"m1pmu_recording":)";

// A recording is JSON Lines in ASCII: a header with the Source, and then an entry for each result.
// These encode one line each, with its newline.
std::string encode_line(const Source& source);
std::string encode_line(const Entry& entry);

struct Header {
  Source source;
  int version = kRecordingVersion;
};
// An entry of a kind that a later release added.
struct UnknownEntry {
  std::string kind;
};
using Line = std::variant<Header, Entry, UnknownEntry>;

// Throws Recording if a line of this length is over the limit.
void check_line_length(std::size_t bytes);

// Returns nothing if the text is not JSON, as with a line that a crash cut short. Throws Recording,
// without a file or line, if it is JSON but neither a header nor an entry.
std::optional<Line> decode_line(std::string_view text);

}  // namespace m1pmu

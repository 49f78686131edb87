#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "recording/recording.h"

namespace m1pmu {

inline constexpr int kRecordingVersion = 3;
// How every header that we write begins. No JSON string can hold it, because of its quotes.
inline constexpr std::string_view kHeaderStart = R"({"m1pmu_recording":)";

// One line of ASCII each, with its newline.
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

// Throws Recording past the limit.
void check_line_length(std::size_t bytes);

// Nothing if the text is not JSON, as a torn line is not. Throws Recording, with no file or line,
// if it is JSON but neither a header nor an entry.
std::optional<Line> decode_line(std::string_view text);

}  // namespace m1pmu

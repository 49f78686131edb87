#include "base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

namespace m1pmu {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;

// By the byte-order mark, or else by where the first characters, taken for ASCII, have zeros.
const char* wide_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  if (bytes.size() < 4) return nullptr;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

// Text that is not in that encoding after all comes back as it was, for the parser to refuse.
std::string to_utf8(std::string bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (opened == reinterpret_cast<iconv_t>(-1)) return bytes;
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  // EINVAL is a last character cut in half, as in a torn file.
  if (iconv(opened, &in, &in_left, &out, &out_left) != 0 && errno != EINVAL) return bytes;
  text.resize(text.size() - out_left);
  return text;
}

bool is_typographic_space(char32_t value) {
  return value == 0xa0 || (value >= 0x2000 && value <= 0x200a) || value == 0x202f ||
         value == 0x3000;
}

bool is_invisible(char32_t value) {
  return value == kByteOrderMark || value == 0x200b || value == 0x2060;
}

// Appends one character that is not ASCII, and returns how many bytes it took.
std::size_t append_character(std::string& text, std::string_view rest) {
  const auto byte = static_cast<unsigned char>(rest[0]);
  const std::optional<CodePoint> utf8 = first_code_point(rest);
  const CodePoint point = utf8.value_or(CodePoint{byte, 1});  // a stray byte is Latin-1
  if (is_typographic_space(point.value)) {
    text += ' ';
  } else if (!utf8) {
    text += static_cast<char>(0xc0 | byte >> 6);
    text += static_cast<char>(0x80 | (byte & 0x3f));
  } else if (!is_invisible(point.value)) {
    text += rest.substr(0, point.bytes);
  }
  return point.bytes;
}

}  // namespace

std::optional<CodePoint> first_code_point(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return CodePoint{lead, 1};
  const std::size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return std::nullopt;
  char32_t value = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    value = value << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < kSmallest[bytes] || value > 0x10ffff || surrogate) return std::nullopt;
  return CodePoint{value, bytes};
}

bool is_direction_override(char32_t value) {
  return (value >= 0x202a && value <= 0x202e) || (value >= 0x2066 && value <= 0x2069);
}

std::string decode_text(std::string bytes) {
  if (const char* encoding = wide_encoding(bytes)) bytes = to_utf8(std::move(bytes), encoding);
  const auto needs_work = [](char c) { return c == '\r' || (c & 0x80) != 0; };
  if (std::none_of(bytes.begin(), bytes.end(), needs_work)) return bytes;

  std::string text;
  text.reserve(bytes.size());
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto plain = std::find_if(rest.begin(), rest.end(), needs_work) - rest.begin();
    text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.starts_with('\r')) {
      text += '\n';
      rest.remove_prefix(rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : 1);
    } else if (!rest.empty()) {
      rest.remove_prefix(append_character(text, rest));
    }
  }
  return text;
}

}  // namespace m1pmu

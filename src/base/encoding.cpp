#include "base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <memory>

namespace m1pmu {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;
constexpr char32_t kLastCodePoint = 0x10ffff;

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

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter open_converter(const char* to, const char* from) {
  iconv_t opened = iconv_open(to, from);
  return {opened == reinterpret_cast<iconv_t>(-1) ? nullptr : opened, iconv_close};
}

// Text that is not in that encoding after all comes back as it was, for the parser to refuse.
std::string to_utf8(std::string bytes, const char* encoding) {
  const Converter converter = open_converter("UTF-8", encoding);
  if (!converter) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  // EINVAL means that the last character is cut in half, as in a file that was cut short.
  if (iconv(converter.get(), &in, &in_left, &out, &out_left) != 0 && errno != EINVAL) return bytes;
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
  // This conversion is built into glibc, so it cannot be missing.
  thread_local const Converter converter = open_converter("WCHAR_T", "UTF-8");
  char32_t value = 0;
  char* in = const_cast<char*>(text.data());
  char* out = reinterpret_cast<char*>(&value);
  std::size_t in_left = text.size();
  std::size_t out_left = sizeof value;
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (out_left != 0 || value > kLastCodePoint) return std::nullopt;
  return CodePoint{value, text.size() - in_left};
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

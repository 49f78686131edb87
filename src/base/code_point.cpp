#include "base/code_point.h"

#include <iconv.h>

#include <memory>

namespace m1pmu {

std::optional<CodePoint> first_code_point(std::string_view text) {
  constexpr char32_t kLastCodePoint = 0x10ffff;
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return CodePoint{lead, 1};
  // This conversion is built into glibc, so it cannot be missing.
  thread_local const std::unique_ptr<void, decltype(&iconv_close)> converter(
      iconv_open("WCHAR_T", "UTF-8"), iconv_close);
  char32_t value = 0;
  char* in = const_cast<char*>(text.data());
  char* out = reinterpret_cast<char*>(&value);
  std::size_t in_left = text.size();
  std::size_t out_left = sizeof value;
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (out_left != 0 || value > kLastCodePoint) return std::nullopt;
  return CodePoint{value, text.size() - in_left};
}

}  // namespace m1pmu

#include "base/encoding.h"

#include <unicode/uchar.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/file.h"

namespace m1pmu {
namespace {

// ICU recognises each Unicode encoding by its structure. Its guesses among the 8-bit encodings rest
// on the statistics of prose, which tables and code lack. So any other text is taken for
// Windows-1252.
const char* encoding_of(std::string_view bytes) {
  constexpr int kNoEvidence = 10;  // on ICU's scale of confidence
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()),
                 &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const char* name = ucsdet_getName(match, &status);
    if (std::string_view(name).starts_with("UTF") &&
        ucsdet_getConfidence(match, &status) > kNoEvidence)
      return name;
  }
  return "windows-1252";
}

// A byte-order mark, a zero-width space or a word joiner.
bool is_invisible(char16_t unit) { return unit == 0xfeff || unit == 0x200b || unit == 0x2060; }

}  // namespace

std::string decode_text(std::string bytes, const std::string& file) {
  // Return plain ASCII as it is. A recording is that, and may be too large to copy.
  const auto is_plain = [](unsigned char c) { return c != 0 && c != '\r' && c < 0x80; };
  if (std::all_of(bytes.begin(), bytes.end(), is_plain)) return bytes;

  if (!std::in_range<std::int32_t>(bytes.size())) {
    throw Error(ErrorKind::Limit, "only ASCII with Unix line endings may be over 2 GiB", file);
  }
  const icu::UnicodeString saved(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                                 encoding_of(bytes));
  icu::UnicodeString plain;
  for (std::int32_t at = 0; at < saved.length(); ++at) {
    const char16_t unit = saved[at];
    if (unit == '\r') {
      // A file that was converted for Windows twice ends its lines with "\r\r\n".
      const bool before_newline =
          saved[at + 1] == '\n' || (saved[at + 1] == '\r' && saved[at + 2] == '\n');
      if (!before_newline) plain += u'\n';
    } else if (!is_invisible(unit)) {
      plain += u_charType(unit) == U_SPACE_SEPARATOR ? u' ' : unit;
    }
  }
  bytes.clear();
  plain.toUTF8String(bytes);
  return bytes;
}

std::string read_text(const std::filesystem::path& path, std::uint64_t limit) {
  return decode_text(read_bytes(path, limit), path.string());
}

}  // namespace m1pmu

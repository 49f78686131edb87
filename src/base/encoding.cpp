#include "base/encoding.h"

#include <unicode/uchar.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"

namespace m1pmu {
namespace {

// ICU gives this confidence to an encoding for which it has no evidence either way.
constexpr int kNoEvidence = 10;

icu::UnicodeString to_unicode(const std::string& bytes, const std::string& file) {
  if (!std::in_range<std::int32_t>(bytes.size())) {
    throw Error(ErrorKind::Limit, "only ASCII with Unix line endings may be over 2 GiB", file);
  }
  const auto size = static_cast<std::int32_t>(bytes.size());
  // ICU is sure of UTF-8 only from the fourth character that is not ASCII, so it is shown a short
  // text four times.
  const std::string sample = bytes.size() < kMiB ? bytes + bytes + bytes + bytes : bytes;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<std::int32_t>(sample.size()),
                 &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr || ucsdet_getConfidence(match, &status) <= kNoEvidence) {
    throw Error(ErrorKind::Syntax,
                "this is a binary file, or it is not text in an encoding that can be recognised. "
                "Unpack an archive first, and save text or a workbook as UTF-8",
                file);
  }
  return {bytes.data(), size, ucsdet_getName(match, &status)};
}

// A byte-order mark, a space of no width and a word joiner.
bool is_invisible(char16_t unit) { return unit == 0xfeff || unit == 0x200b || unit == 0x2060; }

}  // namespace

std::string decode_text(std::string bytes, const std::string& file) {
  // A recording needs no work, and may be too large to copy.
  const auto is_plain = [](unsigned char c) { return c != 0 && c != '\r' && c < 0x80; };
  if (std::all_of(bytes.begin(), bytes.end(), is_plain)) return bytes;

  const icu::UnicodeString saved = to_unicode(bytes, file);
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

#include "import/unicode.h"

#include <unicode/normalizer2.h>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

std::string normalised(std::string_view text, const icu::Normalizer2* (*open)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  if (const icu::Normalizer2* form = open(status)) {
    form->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(result);
  }
  if (U_FAILURE(status))
    throw Error(ErrorKind::Recording, quote(text) + ": " + u_errorName(status));
  return result;
}

}  // namespace

std::string composed(std::string_view text) {
  return normalised(text, icu::Normalizer2::getNFCInstance);
}

std::string folded(std::string_view text) {
  return normalised(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

}  // namespace m1pmu

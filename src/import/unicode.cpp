#include "import/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

std::string normalised(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, decltype(&std::free)> owner(bytes, std::free);
  if (size < 0) throw Error(ErrorKind::Recording, quote(text) + ": " + utf8proc_errmsg(size));
  return {bytes, bytes + size};
}

}  // namespace

std::string composed(std::string_view text) {
  return normalised(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  return normalised(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

}  // namespace m1pmu

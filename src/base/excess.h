#pragma once

#include <cstdint>
#include <string>

#include "base/text.h"

namespace m1pmu {

// A size for a message that also gives the limit it is past. It names the excess if the two round
// to the same figure.
inline std::string format_bytes_past(std::uint64_t size, std::uint64_t limit) {
  std::string text = format_bytes(static_cast<double>(size));
  if (text == format_bytes(static_cast<double>(limit))) {
    text += " and " + count_of(size - limit, "byte");
  }
  return text;
}

}  // namespace m1pmu

#pragma once

#include <cstdint>
#include <string>

#include "base/text.h"

namespace m1pmu {

// Formats a size for a message that also gives the limit that it exceeds. If the two round to the
// same figure, it adds the excess: "4 GiB and 1 byte".
inline std::string format_bytes_past(std::uint64_t size, std::uint64_t limit) {
  std::string text = format_bytes(static_cast<double>(size));
  if (text == format_bytes(static_cast<double>(limit))) {
    text += " and " + count_of(size - limit, "byte");
  }
  return text;
}

}  // namespace m1pmu

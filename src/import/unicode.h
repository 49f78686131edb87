#pragma once

#include <string>
#include <string_view>

// Both take valid UTF-8, as decode_text() gives it.
namespace m1pmu {

// The text in Unicode's composed form, NFC. macOS often writes an accent as a separate code point.
std::string composed(std::string_view text);
// A form that is equal for all texts that differ only in case or in the width of their letters.
std::string folded(std::string_view text);

}  // namespace m1pmu

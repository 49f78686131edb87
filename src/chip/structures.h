#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace m1pmu {

inline constexpr std::string_view kBytesUnit = "bytes";
// What every probe calls the size that it tries.
inline constexpr std::string_view kProbeParameter = "N";

// The names under which a map records the two chains that show whether a core predicts loads.
inline constexpr std::string_view kAddressPredictionTest = "load-address-prediction";
inline constexpr std::string_view kValuePredictionTest = "load-value-prediction";

// Who published a size.
struct Publisher {
  std::string_view name;
  std::string_view where;
};

// A part of a core whose size a built-in probe finds.
struct Structure {
  std::string_view probe;
  std::string_view title;
  std::string_view unit;
  const Publisher* publisher;
};

// In the order of a data sheet.
std::span<const Structure> structures();
// Null if no probe has this name.
const Structure* find_structure(std::string_view probe);

// Nothing where none is published for this Chip::core_name().
std::optional<std::int64_t> published_size(const Structure& structure, std::string_view core);

}  // namespace m1pmu

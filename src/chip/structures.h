#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace m1pmu {

inline constexpr std::string_view kBytesUnit = "bytes";
// The name of the parameter that every probe scans.
inline constexpr std::string_view kProbeParameter = "N";

// The names under which a map records the two chains that show whether a core predicts loads.
inline constexpr std::string_view kAddressPredictionTest = "load-address-prediction";
inline constexpr std::string_view kValuePredictionTest = "load-value-prediction";

// Who published a size.
struct Publisher {
  std::string_view name;
  std::string_view where;
};

// What is read from a probe's curve. A knee is a value of N, and the other readouts are in cycles.
enum class Readout {
  MainKnee,   // the knee after which the curve rises most
  FirstKnee,  // the first knee; the later ones are of larger structures behind this one
  Level,      // the height of a flat curve
  Slope,      // the cycles that each further unit of N adds
  // The value that the curve tends to. It is extrapolated, since a share of the accesses that falls
  // as 1/N still hits a nearer cache.
  Limit,
};

// A part of a core whose size or time a built-in probe finds.
struct Structure {
  std::string_view probe;
  std::string_view title;
  std::string_view parameter_unit;
  const Publisher* publisher;  // null if no core has a published figure
  Readout readout = Readout::MainKnee;
  bool depends_on_clock = false;

  [[nodiscard]] bool is_size() const {
    return readout == Readout::MainKnee || readout == Readout::FirstKnee;
  }
  // The unit of the figure that is read from the curve.
  [[nodiscard]] std::string_view unit() const { return is_size() ? parameter_unit : "cycles"; }
};

// In the order of a data sheet.
std::span<const Structure> structures();
// Null if no probe has this name.
const Structure* find_structure(std::string_view probe);

// Nothing where none is published for this Chip::core_name().
std::optional<std::int64_t> published_size(const Structure& structure, std::string_view core);
// Null if no size is published for this core.
const Publisher* publisher_of(const Structure& structure, std::string_view core);

}  // namespace m1pmu

#include "render/format/per_element.h"

#include <fmt/format.h>

#include "render/format/table.h"

namespace m1pmu {

std::string_view per_what(std::uint64_t elements) {
  return elements == 0 ? "per repetition" : "per element";
}

std::string shown_figure(std::optional<double> figure, std::uint64_t elements) {
  if (!figure) return {};
  if (elements == 0 || *figure <= 0 || *figure >= 0.9995) return format_rate(*figure);
  return *figure >= 0.00995 ? fmt::format("{:.3f}", *figure) : fmt::format("{:.2g}", *figure);
}

Row per_fields(std::uint64_t elements) { return only_if(elements != 0, {{"per", elements}}); }

}  // namespace m1pmu

#include "snippet/source/range.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// The factor of a geometric step such as "x1.25".
std::optional<double> growth_of(std::string_view step) {
  const bool marked = step.starts_with('x') || step.starts_with('X') || step.starts_with('*');
  return marked ? parse_real(trim(step.substr(1))) : std::nullopt;
}

}  // namespace

std::vector<std::int64_t> expand_range(std::string_view range, const Symbols& symbols) {
  const auto refuse = [&](std::string_view reason, ErrorKind kind = ErrorKind::Syntax) {
    return Error(kind, fmt::format("the range {} {}", quote(range), reason));
  };
  const std::vector<std::string_view> fields = split(range, ':');
  if (fields.size() < 2 || fields.size() > 3) {
    throw refuse("is not LO:HI:STEP, such as 16:512:16 or 4KiB:1MiB:x1.25");
  }
  const std::int64_t low = evaluate(fields[0], symbols);
  const std::int64_t high = evaluate(fields[1], symbols);
  if (high < low) throw refuse("is reversed; put the smaller end first");
  if (high == low) throw refuse("is empty; HI must be above LO");

  const std::string_view step_text = fields.size() == 3 ? trim(fields[2]) : "1";
  const std::optional<double> growth = growth_of(step_text);
  const std::int64_t step = growth ? 1 : evaluate(step_text, symbols);
  if (growth && (*growth <= 1 || low < 1)) {
    throw refuse("never grows; a geometric one needs LO of 1 or more and a factor above 1");
  }
  if (step < 1) throw refuse("never grows; STEP must be 1 or more");

  std::vector<std::int64_t> values;
  for (__int128_t value = low; value < high;) {
    if (values.size() + 1 >= limits::kScanPoints) {
      throw refuse(fmt::format("has more than {} points; take a larger or a geometric step",
                               limits::kScanPoints),
                   ErrorKind::Limit);
    }
    values.push_back(static_cast<std::int64_t>(value));
    value += step;
    if (!growth) continue;
    const double ideal = static_cast<double>(low) * std::pow(*growth, values.size());
    value = std::max(value, static_cast<__int128_t>(std::min(ideal + 0.5, 0x1p64)));
  }
  values.push_back(high);
  return values;
}

}  // namespace m1pmu

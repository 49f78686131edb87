#include "base/amounts.h"

#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

std::optional<Amount> parse_amount(std::string_view text) {
  if (text == "?") return Amount{};
  const std::size_t dots = text.find("..");
  const std::optional<double> least = parse_real(text.substr(0, dots));
  const std::optional<double> most =
      dots == std::string_view::npos ? least : parse_real(text.substr(dots + 2));
  if (!least || !most || *least < 0 || *most < *least) return std::nullopt;
  return Amount{*least, *most};
}

}  // namespace

Amounts parse_amounts(std::string_view text) {
  Amounts amounts;
  for (const std::string_view item : split_words(text)) {
    const std::size_t equals = item.find('=');
    const std::optional<Amount> amount = equals == 0 || equals == std::string_view::npos
                                             ? std::nullopt
                                             : parse_amount(item.substr(equals + 1));
    if (!amount) {
      throw Error(ErrorKind::Syntax,
                  quote(item) +
                      " does not say how often something happens; write it without spaces, as in "
                      "load_miss=1, load_miss=0.8..1 or load_miss=?");
    }
    amounts[to_lower(item.substr(0, equals))] = *amount;
  }
  return amounts;
}

}  // namespace m1pmu

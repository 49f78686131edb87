#include "import/cell_number.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"

namespace m1pmu {
namespace {

// Whether the pieces are valid digit groups. The last has three digits, and the middle ones all
// have three or, as in India, two.
bool are_digit_groups(const std::vector<std::string_view>& groups) {
  const std::string_view first = groups.front();
  const auto fits = [&](std::string_view group) {
    return group.size() == groups[1].size() && (group.size() == 2 || group.size() == 3);
  };
  return !first.empty() && first.size() <= 3 && first.front() != '0' && groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end() - 1, fits);
}

}  // namespace

std::optional<double> parse_cell_number(std::string_view cell, DecimalMark mark) {
  constexpr std::string_view kCurlyApostrophe = "\u2019";
  // A leading apostrophe is how a spreadsheet keeps a long number as text.
  if (cell.starts_with('\'') || cell.starts_with('+')) cell.remove_prefix(1);
  std::string text(cell);
  for (std::size_t at = 0; (at = text.find(kCurlyApostrophe, at)) != std::string::npos;) {
    text.replace(at, kCurlyApostrophe.size(), "'");
  }
  const char decimal = mark == DecimalMark::Point ? '.' : ',';
  const std::size_t end = std::min({text.find(decimal), text.find_first_of("eE"), text.size()});
  std::string whole = text.substr(0, end);
  std::string rest = text.substr(end);
  if (const std::size_t gap = whole.find_first_not_of("0123456789"); gap != std::string::npos) {
    const char separator = whole[gap];
    if (std::string_view(".,' _").find(separator) == std::string_view::npos ||
        !are_digit_groups(split(whole, separator))) {
      return std::nullopt;
    }
    std::erase(whole, separator);
  }
  if (whole.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  if (rest.starts_with(decimal)) rest.front() = '.';
  return parse_real(whole + rest);
}

}  // namespace m1pmu

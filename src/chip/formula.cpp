#include "chip/formula.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/text.h"

namespace m1pmu {
namespace {

// Recursive descent. Formulas are built in, and a test evaluates each, so none is malformed.
class FormulaReader {
 public:
  FormulaReader(std::string_view text, const std::function<double(std::string_view)>& value_of)
      : rest_(text), value_of_(value_of) {}

  double sum() {
    double value = product();
    while (const char sign = take_one_of("+-")) value += sign == '+' ? product() : -product();
    return value;
  }

 private:
  static constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

  double product() {
    double value = factor();
    while (const char sign = take_one_of("*/")) {
      const double operand = factor();
      value = sign == '*' ? value * operand : operand == 0 ? kUndefined : value / operand;
    }
    return value;
  }

  double factor() {
    if (take_one_of("(")) return closed(sum());
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" +-*/(),"));
    rest_.remove_prefix(word.size());
    if (word != "max") {
      const std::optional<double> number = parse_real(word);
      return number ? *number : value_of_(word);
    }
    take_one_of("(");
    const double first = sum();
    take_one_of(",");
    const double second = closed(sum());
    return std::isunordered(first, second) ? kUndefined : std::max(first, second);
  }

  double closed(double value) { return take_one_of(")") ? value : kUndefined; }

  // Consumes the next character if it is one of `signs`, and returns it. Otherwise returns 0.
  char take_one_of(std::string_view signs) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.empty() || signs.find(rest_.front()) == std::string_view::npos) return 0;
    const char sign = rest_.front();
    rest_.remove_prefix(1);
    return sign;
  }

  std::string_view rest_;
  const std::function<double(std::string_view)>& value_of_;
};

}  // namespace

double evaluate_formula(std::string_view formula,
                        const std::function<double(std::string_view name)>& value_of) {
  return FormulaReader(formula, value_of).sum();
}

}  // namespace m1pmu

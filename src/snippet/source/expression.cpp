#include "snippet/source/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<std::uint64_t> size_unit(std::string_view name) {
  const std::string unit = to_lower(name);
  if (unit.empty() || unit == "b") return 1;
  if (unit == "k" || unit == "kb" || unit == "kib") return kKiB;
  if (unit == "m" || unit == "mb" || unit == "mib") return kMiB;
  if (unit == "g" || unit == "gb" || unit == "gib") return kGiB;
  if (unit == "t" || unit == "tb" || unit == "tib") return kKiB * kGiB;
  return std::nullopt;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Symbols& symbols)
      : text_(text), rest_(trim(text)), symbols_(symbols) {}

  std::int64_t whole() {
    const std::int64_t value = binary(0);
    if (!rest_.empty()) fail(fmt::format("{} does not belong there", quote(rest_)));
    return value;
  }

 private:
  // Arithmetic is done in 128 bits, so that no step overflows before its result is checked.
  using Wide = __int128_t;

  struct Operator {
    std::string_view text;
    int level;
  };
  static constexpr int kLevels = 3;
  static constexpr std::array<Operator, 7> kOperators = {
      {{"<<", 0}, {">>", 0}, {"+", 1}, {"-", 1}, {"*", 2}, {"/", 2}, {"%", 2}}};

  [[noreturn]] void fail(const std::string& reason) const {
    throw Error(ErrorKind::Syntax, fmt::format("cannot work out {}: {}", quote(text_), reason));
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_ = trim(rest_.substr(token.size()));
    return true;
  }

  std::string_view take_word() {
    const auto length = std::find_if_not(rest_.begin(), rest_.end(), is_name_character);
    const std::string_view word = rest_.substr(0, length - rest_.begin());
    take(word);
    return word;
  }

  std::int64_t narrow(Wide value) const {
    using Limits = std::numeric_limits<std::int64_t>;
    if (value < Limits::min() || value > Limits::max()) fail("it does not fit 64 bits");
    return static_cast<std::int64_t>(value);
  }

  Wide apply(char operation, Wide left, Wide right) const {
    if ((operation == '/' || operation == '%') && right == 0) fail("it divides by zero");
    if ((operation == '<' || operation == '>') && (right < 0 || right > 62)) {
      fail("a shift must be 0 to 62");
    }
    switch (operation) {
      case '<':
        return left * (Wide{1} << right);
      case '>':
        return left >> right;
      case '+':
        return left + right;
      case '-':
        return left - right;
      case '*':
        return left * right;
      case '/':
        return left / right;
      default:
        return left % right;
    }
  }

  std::int64_t binary(int level) {
    if (level == kLevels) return operand();
    std::int64_t value = binary(level + 1);
    for (;;) {
      const auto* found = std::find_if(kOperators.begin(), kOperators.end(), [&](Operator next) {
        return next.level == level && take(next.text);
      });
      if (found == kOperators.end()) return value;
      value = narrow(apply(found->text[0], value, binary(level + 1)));
    }
  }

  std::int64_t operand() {
    if (++depth_ > limits::kNesting) {
      fail(fmt::format("it is nested deeper than the limit of {}", limits::kNesting));
    }
    std::int64_t value = 0;
    if (take("-")) {
      value = narrow(-Wide{operand()});
    } else if (take("+")) {
      value = operand();
    } else if (take("(")) {
      value = binary(0);
      if (!take(")")) fail("a ')' is missing");
    } else {
      const std::string_view word = take_word();
      if (word.empty()) fail("a number or a parameter is missing");
      value = is_digit(word[0]) ? number(word) : symbol(word);
    }
    --depth_;
    return value;
  }

  std::int64_t number(std::string_view word) {
    if (rest_.starts_with('.')) fail("only whole numbers work; write 1536KiB for 1.5MiB");
    std::string_view digits = word;
    if (!parse_unsigned(word)) digits = word.substr(0, word.find_first_not_of("0123456789"));
    std::string_view unit = word.substr(digits.size());
    if (unit.empty()) unit = take_word();
    const std::optional<std::uint64_t> count = parse_unsigned(digits);
    const std::optional<std::uint64_t> scale = size_unit(unit);
    if (!count) fail("it does not fit 64 bits");
    if (!scale) fail(fmt::format("{} is no unit; use KiB, MiB or GiB", quote(unit)));
    return narrow(Wide{*count} * *scale);
  }

  std::int64_t symbol(std::string_view word) const {
    if (const auto exact = symbols_.find(std::string(word)); exact != symbols_.end()) {
      return exact->second;
    }
    for (const auto& [name, value] : symbols_) {
      if (to_lower(name) == to_lower(word)) return value;
    }
    fail(fmt::format("{} is not a parameter; declare it with '//@ param'", quote(word)));
  }

  std::string_view text_;
  std::string_view rest_;
  const Symbols& symbols_;
  int depth_ = 0;
};

}  // namespace

std::int64_t evaluate(std::string_view expression, const Symbols& symbols) {
  return ExpressionParser(expression, symbols).whole();
}

bool is_symbol_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         std::all_of(text.begin(), text.end(), is_name_character);
}

}  // namespace m1pmu
